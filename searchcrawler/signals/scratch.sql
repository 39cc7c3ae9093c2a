-- The link pass's own tables. They are thrown away, so nothing need reach the disk safely.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -16000;

CREATE TABLE link_pages (url TEXT PRIMARY KEY, duplicate_of TEXT NOT NULL DEFAULT '') WITHOUT ROWID;
CREATE TABLE link_sources (url TEXT NOT NULL, site TEXT NOT NULL, links BLOB NOT NULL);
CREATE TABLE link_redirects (source TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;

-- The searchable page that each stored or redirected URL stands for.
CREATE TABLE link_ends (url TEXT PRIMARY KEY, page TEXT NOT NULL) WITHOUT ROWID;

-- How many pages of a site link to a URL with a text, or with any text where that is NULL.
CREATE TABLE link_counts (
    url TEXT NOT NULL, text TEXT, in_menu INTEGER NOT NULL, site TEXT NOT NULL, pages INTEGER NOT NULL
);

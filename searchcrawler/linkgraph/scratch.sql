-- The link pass's own tables. They are thrown away, so they need no journal.
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -16000;

CREATE TABLE link_pages (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE,
    duplicate_of TEXT NOT NULL DEFAULT '', own_group INTEGER, joined_group INTEGER
);
CREATE INDEX link_duplicates ON link_pages (duplicate_of) WHERE duplicate_of != '';
CREATE TABLE link_sources (id INTEGER PRIMARY KEY, site TEXT NOT NULL, links BLOB NOT NULL);
CREATE TABLE link_redirects (source TEXT PRIMARY KEY, target TEXT NOT NULL) WITHOUT ROWID;

-- The page that stands for each stored or redirected URL.
CREATE TABLE link_targets (url TEXT PRIMARY KEY, page INTEGER NOT NULL) WITHOUT ROWID;

-- How many pages of a site link to a URL with a text. A page may use several texts, so it is a voter in one row only.
CREATE TABLE link_counts (
    url TEXT NOT NULL, text TEXT NOT NULL, in_menu INTEGER NOT NULL, site TEXT NOT NULL,
    pages INTEGER NOT NULL, voters INTEGER NOT NULL
);

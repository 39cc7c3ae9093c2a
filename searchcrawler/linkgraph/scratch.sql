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

-- For learning boilerplate and titles. Of the versions and copies of a page, one is counted.
CREATE TABLE site_pages (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE, host TEXT NOT NULL, naming BLOB NOT NULL, is_counted INTEGER
);
CREATE INDEX site_pages_by_host ON site_pages (host);
CREATE TABLE site_lines (id INTEGER PRIMARY KEY, lines BLOB NOT NULL);
CREATE TABLE site_titles (id INTEGER PRIMARY KEY, title TEXT NOT NULL, site_name TEXT NOT NULL);
CREATE TABLE site_names (url TEXT, name TEXT, PRIMARY KEY (url, name)) WITHOUT ROWID;
CREATE INDEX site_names_by_name ON site_names (name);
CREATE TABLE site_listed (id INTEGER PRIMARY KEY, is_listing INTEGER NOT NULL, listed BLOB NOT NULL);
CREATE TABLE site_learned (id INTEGER PRIMARY KEY, learned BLOB NOT NULL);

-- For finding translations: what pages say, the same between the pages that stand for their duplicates, and the groups.
CREATE TABLE hreflang_claims (source TEXT NOT NULL, tag TEXT NOT NULL, target TEXT NOT NULL, spelling BLOB NOT NULL);
CREATE TABLE hreflang_spellings (spelling BLOB NOT NULL, url TEXT NOT NULL);
CREATE INDEX hreflang_spellings_by_key ON hreflang_spellings (spelling, url);
CREATE TABLE hreflang_links (
    page INTEGER, other INTEGER, tag TEXT, url TEXT, PRIMARY KEY (page, tag, url)
) WITHOUT ROWID;
CREATE TABLE hreflang_members (page INTEGER PRIMARY KEY, id INTEGER NOT NULL);
CREATE TABLE hreflang_groups (id INTEGER PRIMARY KEY, alternates BLOB NOT NULL);

CREATE TABLE urls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, as found_on may name a forgotten URL
    url TEXT NOT NULL,
    key INTEGER NOT NULL,  -- a hash, which other URLs may share; its index is a quarter of one on `url`
    host TEXT NOT NULL,
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT NOT NULL DEFAULT '',
    seed INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    found_on INTEGER NOT NULL,
    hops INTEGER NOT NULL,
    sitemap INTEGER NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    visited INTEGER NOT NULL DEFAULT 0,
    again INTEGER NOT NULL DEFAULT 0,  -- found by a shorter way while it was leased
    entered INTEGER NOT NULL,
    updated INTEGER NOT NULL,
    -- Where a queued URL waits: 'ready' for its host, 'retry' until it is due,
    -- or 'shelf' until its seed is part of a run.
    lane TEXT,
    due REAL,
    request TEXT NOT NULL DEFAULT ''
);
CREATE INDEX seen ON urls (key);
CREATE INDEX ready ON urls (host, depth) WHERE lane = 'ready';
CREATE INDEX retries ON urls (due) WHERE lane = 'retry';
CREATE INDEX shelf ON urls (seed) WHERE lane = 'shelf';

CREATE TABLE hosts (
    host TEXT PRIMARY KEY,
    waiting INTEGER NOT NULL DEFAULT 0,
    busy INTEGER NOT NULL DEFAULT 0,
    unsent INTEGER NOT NULL DEFAULT 0,
    delay REAL NOT NULL DEFAULT 0,
    concurrency INTEGER NOT NULL DEFAULT 1,
    last_sent REAL NOT NULL DEFAULT 0,
    backoff_until REAL NOT NULL DEFAULT 0,
    retry_at REAL NOT NULL DEFAULT 0,
    strikes INTEGER NOT NULL DEFAULT 0,
    down INTEGER NOT NULL DEFAULT 0,
    trouble TEXT NOT NULL DEFAULT '',
    ready_at REAL AS (
        CASE WHEN waiting AND busy < concurrency AND NOT (delay > 0 AND unsent)
        THEN max(last_sent + delay, backoff_until, retry_at) END
    ) STORED
) WITHOUT ROWID;
CREATE INDEX turns ON hosts (ready_at) WHERE ready_at IS NOT NULL;

CREATE TABLE leases (
    id INTEGER PRIMARY KEY,
    worker TEXT NOT NULL,
    host TEXT NOT NULL,
    busy INTEGER NOT NULL DEFAULT 1,
    unsent INTEGER NOT NULL DEFAULT 1
);
CREATE TABLE workers (name TEXT PRIMARY KEY, since REAL NOT NULL, heard REAL NOT NULL, leads INTEGER DEFAULT 0);
CREATE TABLE active_seeds (seed INTEGER PRIMARY KEY);
CREATE TABLE run (number INTEGER NOT NULL, fetched INTEGER NOT NULL);
INSERT INTO run VALUES (0, 0);
CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE notes (section TEXT, key TEXT, value TEXT NOT NULL, version INTEGER NOT NULL, UNIQUE (section, key));
CREATE INDEX note_versions ON notes (section, version);

-- The host '' holds the totals.
CREATE TABLE tally (
    host TEXT, status TEXT, reason TEXT, count INTEGER NOT NULL, PRIMARY KEY (host, status, reason)
) WITHOUT ROWID;

-- Triggers keep every count true, whichever statement changed a row.

CREATE TRIGGER url_entered AFTER INSERT ON urls BEGIN
    INSERT INTO tally VALUES (new.host, new.status, new.reason, 1), ('', new.status, new.reason, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
    INSERT INTO hosts (host, waiting) VALUES (new.host, new.lane IS 'ready')
        ON CONFLICT DO UPDATE SET waiting = waiting + excluded.waiting;
END;

CREATE TRIGGER url_changed AFTER UPDATE OF status, reason, lane ON urls BEGIN
    UPDATE tally SET count = count - 1 WHERE host IN (old.host, '') AND status = old.status AND reason = old.reason;
    INSERT INTO tally VALUES (new.host, new.status, new.reason, 1), ('', new.status, new.reason, 1)
        ON CONFLICT DO UPDATE SET count = count + 1;
    UPDATE hosts SET waiting = waiting + (new.lane IS 'ready') - (old.lane IS 'ready')
        WHERE host = new.host AND new.lane IS NOT old.lane;
END;

CREATE TRIGGER url_forgotten AFTER DELETE ON urls BEGIN
    UPDATE tally SET count = count - 1 WHERE host IN (old.host, '') AND status = old.status AND reason = old.reason;
    UPDATE hosts SET waiting = waiting - (old.lane IS 'ready') WHERE host = old.host;
END;

CREATE TRIGGER lease_granted AFTER INSERT ON leases BEGIN
    UPDATE hosts SET busy = busy + 1, unsent = unsent + 1 WHERE host = new.host;
    UPDATE run SET fetched = fetched + 1;
END;

CREATE TRIGGER lease_advanced AFTER UPDATE ON leases BEGIN
    UPDATE hosts SET busy = busy + new.busy - old.busy, unsent = unsent + new.unsent - old.unsent
        WHERE host = new.host;
END;

CREATE TRIGGER lease_ended AFTER DELETE ON leases WHEN old.busy BEGIN
    UPDATE hosts SET busy = busy - 1, unsent = unsent - old.unsent WHERE host = old.host;
END

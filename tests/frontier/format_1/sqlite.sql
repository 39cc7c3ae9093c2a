BEGIN TRANSACTION;
CREATE TABLE active_seeds (seed INTEGER PRIMARY KEY);
INSERT INTO "active_seeds" VALUES(1);
CREATE TABLE counters (name TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "counters" VALUES('new',1);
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
INSERT INTO "hosts" VALUES('a.test',1,1,1,0.0,2,0.0,0.0,0.0,0,0,'');
INSERT INTO "hosts" VALUES('busy.test',1,0,0,0.0,1,0.0,0.0,1.17986995342431545262e+10,1,0,'http 429');
INSERT INTO "hosts" VALUES('c.test',0,0,0,0.0,1,0.0,0.0,0.0,0,0,'');
CREATE TABLE leases (
    id INTEGER PRIMARY KEY,
    worker TEXT NOT NULL,
    host TEXT NOT NULL,
    busy INTEGER NOT NULL DEFAULT 1,
    unsent INTEGER NOT NULL DEFAULT 1
);
INSERT INTO "leases" VALUES(5,'killed','a.test',1,1);
CREATE TABLE notes (section TEXT, key TEXT, value TEXT NOT NULL, version INTEGER NOT NULL, UNIQUE (section, key));
INSERT INTO "notes" VALUES('plan','a','1',1);
INSERT INTO "notes" VALUES('plan','b','2',2);
CREATE TABLE run (number INTEGER NOT NULL, fetched INTEGER NOT NULL);
INSERT INTO "run" VALUES(1,1);
CREATE TABLE tally (
    host TEXT, status TEXT, reason TEXT, count INTEGER NOT NULL, PRIMARY KEY (host, status, reason)
) WITHOUT ROWID;
INSERT INTO "tally" VALUES('','fetching','',1);
INSERT INTO "tally" VALUES('','indexed','',1);
INSERT INTO "tally" VALUES('','queued','',3);
INSERT INTO "tally" VALUES('','queued','http',1);
INSERT INTO "tally" VALUES('','skipped','trap',1);
INSERT INTO "tally" VALUES('a.test','fetching','',1);
INSERT INTO "tally" VALUES('a.test','indexed','',1);
INSERT INTO "tally" VALUES('a.test','queued','',1);
INSERT INTO "tally" VALUES('a.test','queued','http',1);
INSERT INTO "tally" VALUES('a.test','skipped','trap',1);
INSERT INTO "tally" VALUES('busy.test','fetching','',0);
INSERT INTO "tally" VALUES('busy.test','queued','',1);
INSERT INTO "tally" VALUES('c.test','queued','',1);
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
    due REAL
);
INSERT INTO "urls" VALUES(1,'https://a.test/',135034649907003,'a.test','indexed','','',1,0,0,0,0,0,1,0,1798699534,1798699534,NULL,NULL);
INSERT INTO "urls" VALUES(2,'https://busy.test/',3461323121686,'busy.test','queued','','',1,0,0,0,0,0,0,0,1798699534,1798699534,'ready',NULL);
INSERT INTO "urls" VALUES(3,'https://c.test/inactive',101379625494202,'c.test','queued','','',2,0,0,0,0,0,0,0,1798699534,1798699534,'shelf',NULL);
INSERT INTO "urls" VALUES(4,'https://a.test/retry',135035695596512,'a.test','queued','http','500',1,1,1,0,0,1,0,0,1798699534,1798699534,'retry',1.79869953524532961847e+09);
INSERT INTO "urls" VALUES(5,'https://a.test/leased',135035936829595,'a.test','fetching','','',1,1,1,0,0,0,0,0,1798699534,1798699534,NULL,NULL);
INSERT INTO "urls" VALUES(6,'https://a.test/queued',135037350354361,'a.test','queued','','',1,1,1,0,0,0,0,0,1798699534,1798699534,'ready',NULL);
INSERT INTO "urls" VALUES(7,'https://a.test/trap',135034958215304,'a.test','skipped','trap','',1,1,0,0,0,0,0,0,1798699534,1798699534,NULL,NULL);
CREATE TABLE workers (name TEXT PRIMARY KEY, since REAL NOT NULL, heard REAL NOT NULL, leads INTEGER DEFAULT 0);
INSERT INTO "workers" VALUES('killed',1.79869953424058341977e+09,1.79869953424532961843e+09,0);
CREATE INDEX seen ON urls (key);
CREATE INDEX ready ON urls (host, depth) WHERE lane = 'ready';
CREATE INDEX retries ON urls (due) WHERE lane = 'retry';
CREATE INDEX shelf ON urls (seed) WHERE lane = 'shelf';
CREATE INDEX turns ON hosts (ready_at) WHERE ready_at IS NOT NULL;
CREATE INDEX note_versions ON notes (section, version);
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
END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('urls',7);
COMMIT;
PRAGMA user_version = 1;

-- Added to pages.sqlite when search by meaning is first switched on.

CREATE TABLE IF NOT EXISTS model (
    description BLOB,             -- NULL while it is off
    version     INTEGER NOT NULL  -- counts the changes to searchable vectors, so that readers know when to reload
);
INSERT INTO model SELECT NULL, 0 WHERE NOT EXISTS (SELECT 1 FROM model);

-- One for each page, while it is on.
CREATE TABLE IF NOT EXISTS embeddings (
    id        INTEGER PRIMARY KEY,
    stage     INTEGER NOT NULL DEFAULT 0,
    version   INTEGER NOT NULL DEFAULT 0,  -- the model's, when it was written
    embedding BLOB NOT NULL DEFAULT x''
);
CREATE INDEX IF NOT EXISTS embeddings_by_stage ON embeddings (stage);
CREATE INDEX IF NOT EXISTS embeddings_by_block ON embeddings (id / 1024, version, stage) WHERE stage > 0;

CREATE TRIGGER IF NOT EXISTS embedding_added AFTER INSERT ON pages BEGIN
    INSERT INTO embeddings (id) SELECT new.id FROM model WHERE description IS NOT NULL;
END;

CREATE TRIGGER IF NOT EXISTS embedding_outdated AFTER UPDATE OF digest ON pages WHEN new.digest != old.digest BEGIN
    UPDATE embeddings SET stage = 0 WHERE id = new.id;
    UPDATE model SET version = version + 1;
END;

CREATE TRIGGER IF NOT EXISTS embedding_removed AFTER DELETE ON pages BEGIN
    DELETE FROM embeddings WHERE id = old.id;
    UPDATE model SET version = version + 1;
END;

-- Migrates a frontier from format 1.
ALTER TABLE urls ADD COLUMN request TEXT NOT NULL DEFAULT '';

ALTER TABLE urls RENAME lane TO queue;
UPDATE urls SET queue = 'inactive' WHERE queue = 'shelf';
DROP INDEX shelf;
CREATE INDEX inactive ON urls (seed) WHERE queue = 'inactive';

ALTER TABLE hosts RENAME strikes TO failures;
ALTER TABLE hosts RENAME trouble TO error;
DROP INDEX turns;
CREATE INDEX ready_hosts ON hosts (ready_at) WHERE ready_at IS NOT NULL;

ALTER TABLE workers RENAME heard TO heartbeat;
ALTER TABLE workers RENAME leads TO is_leader;

ALTER TABLE notes RENAME TO state;
DROP INDEX note_versions;
CREATE INDEX state_changes ON state (section, version);
CREATE TABLE state_versions (section TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO state_versions SELECT section, max(version) FROM state GROUP BY section

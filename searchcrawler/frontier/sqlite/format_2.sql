-- Migrates a frontier from format 1.
ALTER TABLE urls ADD COLUMN request TEXT NOT NULL DEFAULT ''

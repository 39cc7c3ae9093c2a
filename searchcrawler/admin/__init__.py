"""Looking after a collection: status, why, export, import, delete and watch."""

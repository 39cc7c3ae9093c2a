"""Looking after a collection: export and import, deletion, and watches."""

"""Which URLs are the same, which are in scope, and which are traps."""

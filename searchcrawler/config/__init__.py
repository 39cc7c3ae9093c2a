"""Options, seeds and collections."""

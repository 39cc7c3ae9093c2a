"""The frontier: what is known of each URL, and whose turn it is."""

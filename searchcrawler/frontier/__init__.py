"""The frontier: the status of each known URL, and which to fetch next."""

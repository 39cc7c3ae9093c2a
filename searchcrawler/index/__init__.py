"""The index: the stored pages and the search over them."""

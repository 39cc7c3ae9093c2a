"""Small helpers that know nothing of crawling or searching."""

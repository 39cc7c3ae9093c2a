"""The rules of the web: URLs, scope, robots.txt, sitemaps and traps."""

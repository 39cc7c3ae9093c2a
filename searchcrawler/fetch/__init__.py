"""HTTP: the client, the address guard, logins, robots.txt and sitemaps."""

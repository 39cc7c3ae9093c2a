INSERT INTO link_targets
SELECT page.url, coalesce(kept.id, page.id)
FROM link_pages AS page LEFT JOIN link_pages AS kept ON kept.url = page.duplicate_of
ORDER BY page.url;

-- A stored page ends a chain, even if it has redirected since. The cap on hops ends a loop.
WITH RECURSIVE chain (source, target, hops) AS (
    SELECT source, target, 1 FROM link_redirects WHERE source NOT IN (SELECT url FROM link_pages)
    UNION ALL
    SELECT chain.source, next.target, hops + 1
    FROM chain JOIN link_redirects AS next ON next.source = chain.target
    WHERE hops < 20 AND chain.target NOT IN (SELECT url FROM link_pages)
)
INSERT INTO link_targets
SELECT source, page FROM chain JOIN link_targets ON url = target;

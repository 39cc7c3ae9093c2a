-- An address leads to the page that is stored or redirected there, or else to one with another spelling of it.
INSERT OR IGNORE INTO hreflang_links
SELECT source.page, target.page, tag, coalesce(
    exact.url,
    (SELECT min(url) FROM hreflang_spellings JOIN link_targets USING (url)
     WHERE spelling = claim.spelling AND page = target.page),
    kept.url)
FROM hreflang_claims AS claim
CROSS JOIN link_targets AS source ON source.url = claim.source
CROSS JOIN link_targets AS target ON target.url = coalesce(
    (SELECT url FROM link_targets WHERE url = claim.target),
    (SELECT min(url) FROM hreflang_spellings WHERE spelling = claim.spelling))
CROSS JOIN link_pages AS kept ON kept.id = target.page
LEFT JOIN link_pages AS exact ON exact.url = claim.target;

CREATE TABLE link_votes AS
SELECT page, text, in_menu, sum(votes_of_a_site(pages)) AS votes
FROM (
    SELECT page, text, in_menu, site, sum(pages) AS pages
    FROM link_counts JOIN link_ends USING (url)
    GROUP BY page, text, in_menu, site
)
GROUP BY page, text, in_menu;

CREATE INDEX link_votes_by_page ON link_votes (page);

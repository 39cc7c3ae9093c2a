CREATE TABLE link_votes AS
SELECT page, text, sum(votes_of_a_site(pages)) AS votes
FROM (
    SELECT page, text, site, sum(pages) AS pages
    FROM link_counts JOIN link_ends USING (url)
    GROUP BY page, text, site
)
GROUP BY page, text;

CREATE INDEX link_votes_by_page ON link_votes (page);

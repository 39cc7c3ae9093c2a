-- What a grant says of the whole run.
SELECT
    (SELECT count(*) FROM leases),
    (SELECT fetched FROM run),
    (SELECT min(at) FROM (
        SELECT min(ready_at) AS at FROM hosts WHERE ready_at IS NOT NULL AND NOT down
        UNION ALL
        SELECT min(due) FROM urls WHERE queue = 'retry'
    )),
    (SELECT count(*) FROM workers),
    (SELECT coalesce(max(version), 0) FROM state_versions WHERE section = ?)

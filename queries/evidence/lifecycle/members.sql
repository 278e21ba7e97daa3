-- The objects that hang on one of the links and were still there at its time.
WITH {links:Array(Tuple(String, String, Int64))} AS wanted
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM (
    SELECT cluster, link, api_group, kind, namespace, name, toUnixTimestamp64Micro(max(gone)) AS went
    FROM links
    WHERE (cluster, link) IN (SELECT arrayJoin(arrayMap(w -> (w.1, w.2), wanted)))
    GROUP BY cluster, link, api_group, kind, namespace, name, uid
) AS members
JOIN (
    SELECT w.1 AS cluster, w.2 AS link, min(w.3) AS since
    FROM (SELECT arrayJoin(wanted) AS w)
    GROUP BY cluster, link
) AS times USING (cluster, link)
WHERE ifNull(went >= since, true)

-- The names of some kinds that have a given name, namespace or label.
WITH {links:Array(Tuple(String, String, String))} AS wanted,
    kinds AS (SELECT w.1, w.2 FROM (SELECT arrayJoin(wanted) AS w))
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid, link
FROM (
    SELECT cluster, api_group, kind, namespace, name, arrayMap((key, value) -> concat('label:', key, '=', value), mapKeys(labels), mapValues(labels)) AS by_label
    FROM milestones WHERE (cluster, kind) IN kinds
    UNION ALL
    SELECT cluster, api_group, kind, namespace, name, [] FROM mentions WHERE (cluster, kind) IN kinds
)
ARRAY JOIN arrayConcat([concat('name:', name), concat('namespace:', namespace)], by_label) AS link
WHERE (cluster, kind, link) IN (SELECT arrayJoin(wanted))
ORDER BY namespace, name

-- Those of some names that have had more than one object.
SELECT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM milestones
WHERE (cluster, kind, namespace, name, api_group) IN {names:Array(Tuple(String, String, String, String, String))}
GROUP BY cluster, kind, namespace, name, api_group
HAVING uniqExact(uid) > 1

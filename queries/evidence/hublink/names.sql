-- Every name of some kinds on some clusters.
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM milestones
WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))}
ORDER BY cluster, namespace, name

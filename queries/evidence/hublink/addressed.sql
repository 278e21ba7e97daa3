-- The names of some kinds in some namespaces, on any cluster.
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM milestones
WHERE (kind, namespace, api_group) IN {namespaces:Array(Tuple(String, String, String))}

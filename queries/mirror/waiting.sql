-- The subjects of one topic that looked at some names.
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM interests FINAL
WHERE NOT withdrawn AND topic = {topic:String}
    AND (in_cluster, in_kind, in_namespace, in_name) IN {names:Array(Tuple(String, String, String, String))}

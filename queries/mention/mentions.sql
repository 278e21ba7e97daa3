SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid, time, means, detail, reporter, message
FROM mentions
WHERE (cluster, kind, namespace, name, api_group) IN {names:Array(Tuple(String, String, String, String, String))}
    AND catalogue = {catalogue:String}
ORDER BY time, means, detail, reporter, message

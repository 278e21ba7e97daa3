SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid, time, loose, means, detail, reporter, message
FROM mentions
WHERE (cluster, kind, namespace, name) IN (SELECT n.1, n.2, n.3, n.4 FROM (SELECT arrayJoin({names:Array(Tuple(String, String, String, String, String))}) AS n))
    AND catalogue = {catalogue:String}
ORDER BY time, means, detail, reporter, message

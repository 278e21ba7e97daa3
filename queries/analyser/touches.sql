SELECT topic, cluster, api_group, kind, namespace, name, '' AS any_uid, min(since), max(until)
FROM touches
WHERE inserted_at >= fromUnixTimestamp64Micro({from:Int64}) AND tuple(insert_id) IN {inserts:Array(Tuple(String))}
GROUP BY topic, cluster, api_group, kind, namespace, name
ORDER BY cluster, namespace

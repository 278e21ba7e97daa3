-- The last version before the range of each object that was still there when it began.
SELECT cluster, api_group, kind, namespace, name, uid,
    argMax(resource_version, (if(match(resource_version, '^[0-9]+$'), 0, toUnixTimestamp64Micro(time)), length(resource_version), resource_version))
FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid) IN {objects:Array(Tuple(String, String, String, String, String, String))}
    AND toUnixTimestamp64Micro(time) < {since:Int64}
GROUP BY cluster, kind, namespace, name, api_group, uid
HAVING NOT max(deleted)

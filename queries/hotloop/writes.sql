-- The meaningless writes of those objects that have enough of them to matter.
WITH candidates AS (
    SELECT * FROM idle_writes
    WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))}
        AND time BETWEEN fromUnixTimestamp64Micro({since:Int64}) AND fromUnixTimestamp64Micro({until:Int64})
)
SELECT cluster, api_group, kind, namespace, name, uid, resource_version, time, class, paths, actor
FROM (
    SELECT * FROM candidates
    WHERE (cluster, uid) IN (SELECT cluster, uid FROM candidates GROUP BY cluster, uid HAVING count() >= {least:UInt32})
    ORDER BY rank DESC
    LIMIT 1 BY cluster, uid, resource_version
)
ORDER BY cluster, uid, time, length(resource_version), resource_version

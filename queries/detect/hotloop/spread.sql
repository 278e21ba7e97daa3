-- The meaningless writes of each object that is not hot, in each minute, for those writers that have a minute with enough of them.
WITH logged AS (
    SELECT *, toStartOfMinute(time) AS minute FROM write_log
    WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))} AND op = 'update' AND dated AND meaningless
        AND time >= fromUnixTimestamp64Micro({since:Int64}) AND time < fromUnixTimestamp64Micro({until:Int64})
)
SELECT cluster, api_group, kind, namespace, name, uid, actor, class, paths,
    count() AS writes, min(time), max(time), argMin(resource_version, time), argMax(resource_version, time)
FROM (
    SELECT * FROM logged
    WHERE (cluster, kind, api_group, actor) IN (
        SELECT cluster, kind, api_group, actor FROM logged GROUP BY cluster, kind, api_group, actor, minute HAVING count() >= {least:UInt32})
    ORDER BY rank DESC
    LIMIT 1 BY cluster, uid, resource_version, minute
)
GROUP BY cluster, api_group, kind, namespace, name, uid, actor, class, paths, minute
HAVING writes < {hot:UInt32}
ORDER BY min(time), cluster, uid, actor, class, paths

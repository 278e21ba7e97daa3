-- The latest write or report by some names within a range.
SELECT cluster, api_group, kind, namespace, name, uid, time
FROM (
    SELECT cluster, api_group, kind, namespace, name, uid, time FROM write_log
    WHERE actor IN {names:Array(String)} AND dated
    UNION ALL
    SELECT cluster, api_group, kind, namespace, name, '', time FROM mentions
    WHERE reporter IN {names:Array(String)}
)
WHERE cluster = {cluster:String} AND ({namespace:String} = '' OR namespace = {namespace:String})
    AND toUnixTimestamp64Micro(time) BETWEEN {since:Int64} AND {until:Int64}
ORDER BY time DESC, kind, namespace, name
LIMIT 1

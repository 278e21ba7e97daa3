WITH toUnixTimestamp64Micro(start) AS started
SELECT started, cluster, key, doc
FROM {table:Identifier} FINAL
WHERE NOT withdrawn
    AND ({cluster:String} = '' OR cluster = {cluster:String})
    AND started <= {until:Int64}
    AND if({instant:Bool}, started >= {since:Int64}, ifNull(toUnixTimestamp64Micro(end) >= {since:Int64}, true))
    AND (started, cluster, key) < ({beforeStart:Int64}, {beforeCluster:String}, {beforeKey:String})
    AND ({{or . "true"}})
ORDER BY started DESC, cluster DESC, key DESC
LIMIT {limit:UInt32}

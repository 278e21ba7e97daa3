-- The minutes in which an owner gained children of one kind in one namespace, under new names, and lost few.
SELECT cluster, api_group, kind, namespace, owner,
    uniqExactIf(name, op = 'create') AS created, uniqExactIf(name, op = 'delete') AS removed,
    minIf(time, op = 'create'), maxIf(time, op = 'create'), argMinIf(actor, (time, uid, actor), op = 'create')
FROM write_log
WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))} AND owner != '' AND dated
    AND time >= fromUnixTimestamp64Micro({since:Int64}) AND time < fromUnixTimestamp64Micro({until:Int64})
GROUP BY cluster, api_group, kind, namespace, owner, toStartOfMinute(time)
HAVING created >= removed + {least:UInt32} AND created >= 2 * removed

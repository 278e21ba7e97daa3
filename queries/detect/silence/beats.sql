-- Each object's last writes of one field before a pause, the newest first, and its first after the pause.
WITH time < fromUnixTimestamp64Micro({pause:Int64}) AS before
SELECT cluster, api_group, kind, namespace, name, uid,
    arrayMap(micros -> toInt64(micros), arraySlice(arrayReverseSort(groupArrayIf(toUnixTimestamp64Micro(time), before)), 1, {beats:UInt32})),
    argMaxIf(resource_version, time, before), argMaxIf(actor, time, before),
    minOrNullIf(if(dated, time, ifNull(earliest, time)), NOT before), argMinIf(resource_version, time, NOT before)
FROM (
    SELECT * FROM write_log
    WHERE cluster = {cluster:String} AND kind = {kind:String} AND api_group = {group:String}
        AND time >= fromUnixTimestamp64Micro({since:Int64}) AND time < fromUnixTimestamp64Micro({until:Int64})
        AND op = 'update' AND has(paths, {path:String}) AND has({actors:Array(String)}, actor)
    ORDER BY rank DESC
    LIMIT 1 BY uid, resource_version
)
GROUP BY cluster, api_group, kind, namespace, name, uid
ORDER BY namespace, name, uid

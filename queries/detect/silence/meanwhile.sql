-- What else a cluster wrote around a pause.
WITH toUnixTimestamp64Micro(time) AS at,
    dated AND at > {witnessSince:Int64} AND at < {witnessUntil:Int64} AS witness,
    at <= {reached:Int64} AS early
SELECT uniqExactIf((uid, resource_version), witness), maxIf(time, witness),
    countIf(early AND at > {stopped:Int64} AND has({actors:Array(String)}, actor) AND kind != 'Lease') > 0,
    groupUniqArrayIf(uid, early AND kind = {kind:String} AND op = 'update' AND NOT meaningless)
FROM write_log
WHERE cluster = {cluster:String} AND time >= fromUnixTimestamp64Micro({since:Int64}) AND time <= fromUnixTimestamp64Micro({until:Int64})

-- The first rows of positions.sql for a name that only one object has had, and no restore, at a third of its cost.
SELECT toInt64(0), uid, deleted,
    toInt64(if(match(resource_version, '^[0-9]+$'), 0, toUnixTimestamp64Micro(time))) AS moment, resource_version
FROM change_records FINAL
WHERE cluster = {cluster:String} AND kind = {kind:String} AND namespace = {namespace:String}
    AND name = {name:String} AND api_group = {group:String}
    AND ({uid:String} = '' OR uid = {uid:String})
    AND toUnixTimestamp64Micro(time) BETWEEN {since:Int64} AND {until:Int64}
ORDER BY deleted, moment, length(resource_version), resource_version
LIMIT {limit:UInt32}

-- The updates to some objects, or the creations of an owner's children, each by its best sighting.
SELECT time, actor, paths, class
FROM write_log
WHERE cluster = {cluster:String} AND kind = {kind:String} AND api_group = {group:String} AND dated
    AND time BETWEEN fromUnixTimestamp64Micro({since:Int64}) AND fromUnixTimestamp64Micro({until:Int64})
    AND if({owner:String} = '', op = 'update' AND has({uids:Array(String)}, uid), op = 'create' AND JSONExtractString(owner, 'uid') = {owner:String})
ORDER BY rank DESC
LIMIT 1 BY uid, resource_version

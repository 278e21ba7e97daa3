-- Some objects of a kind whose update in a range may have brought a text. A version that went whole has no patch to tell by.
SELECT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM change_records
WHERE cluster = {cluster:String} AND kind = {kind:String} AND api_group = {group:String} AND op = 'update'
    AND time BETWEEN fromUnixTimestamp64Micro({since:Int64}) AND fromUnixTimestamp64Micro({until:Int64})
    AND (position(patch, {text:String}) > 0 OR patch = '')
    AND (namespace, name) != ({namespace:String}, {name:String})
GROUP BY cluster, api_group, kind, namespace, name
ORDER BY max(patch != '') DESC, namespace, name
LIMIT 100

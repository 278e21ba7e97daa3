-- What the analyser has added to some versions of a name, and the users whose requests are known to have made them.
SELECT doc FROM refinements FINAL
WHERE cluster = {cluster:String} AND scope = {scope:String} AND NOT withdrawn AND has({versions:Array(String)}, resource_version)
UNION ALL
SELECT toJSONString(map('uid', uid, 'resourceVersion', resource_version, 'user', toString(user)))
FROM request_records
WHERE cluster = {cluster:String} AND namespace = {namespace:String} AND name = {name:String} AND api_group = {group:String}
    AND effect IN ('created', 'updated', 'marked') AND has({versions:Array(String)}, resource_version)

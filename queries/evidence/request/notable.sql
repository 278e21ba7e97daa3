-- A conflict and a missing object are how controllers normally find that they are behind.
FROM request_records FINAL
WHERE cluster = {cluster:String} AND time <= fromUnixTimestamp64Micro({until:Int64})
    AND ((namespace, name, api_group, resource) = ({namespace:String}, {name:String}, {group:String}, {resource:String})
            AND (deletes OR verb = 'create' AND subresource = '' OR effect = 'failed' AND code != 409) AND code != 404
        OR ({group:String}, {resource:String}) = ('', 'namespaces') AND namespace = {name:String} AND effect = 'failed' AND code NOT IN (404, 405, 409))
ORDER BY time DESC, id
LIMIT 20

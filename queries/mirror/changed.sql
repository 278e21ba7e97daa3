-- The names of one kind whose writes, within some touches, changed what is compared.
WITH {touches:Array(Tuple(String, String, Int64))} AS touches
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM (
    SELECT cluster, api_group, kind, toString(namespace) AS namespace, name, toUnixTimestamp64Micro(time) AS written
    FROM change_records
    WHERE kind = {kind:String} AND api_group = {group:String} AND (cluster, namespace) IN (SELECT arrayJoin(arrayMap(t -> (t.1, t.2), touches)))
        AND week >= toMonday(fromUnixTimestamp64Micro({since:Int64}, 'UTC')) AND time >= fromUnixTimestamp64Micro({since:Int64})
        AND $relevant
) AS writes
JOIN (SELECT t.1 AS cluster, t.2 AS namespace, t.3 AS since FROM (SELECT arrayJoin(touches) AS t)) AS touched USING (cluster, namespace)
WHERE written >= since

-- The names whose writes, within some touches, changed what is compared. A first sighting is a milestone, and is touched as that.
WITH {touches:Array(Tuple(String, String, String, String, Int64))} AS touches
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM (
    SELECT cluster, api_group, kind, namespace, name, toUnixTimestamp64Micro(time) AS written
    FROM write_log
    WHERE (cluster, kind, api_group) IN (SELECT arrayJoin(arrayMap(t -> (t.1, t.2, t.4), touches)))
        AND time BETWEEN fromUnixTimestamp64Micro({since:Int64}, 'UTC') AND fromUnixTimestamp64Micro({until:Int64}, 'UTC')
        AND {{template "relevant.sql"}}
) AS writes
JOIN (
    SELECT t.1 AS cluster, t.2 AS kind, t.3 AS namespace, t.4 AS api_group, t.5 AS since FROM (SELECT arrayJoin(touches) AS t)
) AS touched USING (cluster, kind, namespace, api_group)
WHERE written >= since

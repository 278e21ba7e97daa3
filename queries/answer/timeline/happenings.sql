-- All that was recorded of the names that a condition chooses, within a window. Events and requests may spell a name loosely.
WITH repeats AS ({{repeatedOccurrences}})
SELECT * FROM (
    SELECT cluster, api_group, kind, namespace, name, time, CAST(if(op = 'baseline', 'baseline', 'change'), 'String') AS sort,
        op = 'baseline' OR class IN ('timestamp-only', 'order-only') AS idle
    FROM changes
    WHERE ({{.}})
    UNION ALL
    SELECT cluster, regarding_group AS api_group, regarding_kind AS kind, regarding_namespace AS namespace, regarding_name AS name, time, 'reported', false
    FROM (SELECT * EXCEPT (namespace, name) FROM event_records WHERE last_time >= fromUnixTimestamp64Micro({since:Int64}) AND slack_seconds >= 0)
    ARRAY JOIN if(first_slack_seconds < 0, [last_time], [first_time, last_time]) AS time
    WHERE ({{.}}) AND (cluster, uid, toUnixTimestamp64Micro(time)) NOT IN repeats
    UNION ALL
    SELECT cluster, api_group, kind, namespace, name, time, 'reported', false
    FROM mentions
    WHERE ({{.}}) AND catalogue = {catalogue:String} AND (cluster, uid, toUnixTimestamp64Micro(time)) NOT IN repeats
    UNION ALL
    SELECT cluster, api_group, kind, namespace, name, time, 'reported', NOT deletes AND effect != 'created'
    FROM request_records
    WHERE ({{.}}) AND kind != 'Event' AND code != 404
)
WHERE name != '' AND time BETWEEN fromUnixTimestamp64Micro({since:Int64}) AND fromUnixTimestamp64Micro({until:Int64})

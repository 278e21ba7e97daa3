-- The days on which new writes may have changed the pauses of a kind, with the fields and the earliest of those writes.
-- A day is due to be judged unless it will be within `least` of them: they cannot have been followed by a silence until then.
WITH arrivals AS (
    SELECT item.1 AS cluster, item.2 AS kind, item.3 AS api_group, item.4 AS written, item.5 AS latest
    FROM (SELECT arrayJoin({arrivals:Array(Tuple(String, String, String, Int64, Int64))}) AS item)
)
SELECT cluster, api_group, kind, '' AS any_namespace, day, '' AS any_uid, fields, written, toBool(due = 0 OR written <= due - {least:Int64})
FROM (
    SELECT toString(cluster) AS cluster, toString(kind) AS kind, toString(api_group) AS api_group, toString(toDate(since)) AS day,
        groupUniqArray(path) AS fields, toUnixTimestamp64Micro(max(last)) AS pulsed, toInt64(min(since)) * 1000000 AS began
    FROM pulses
    WHERE (pulses.cluster, pulses.kind, pulses.api_group) IN (SELECT cluster, kind, api_group FROM arrivals)
        AND since > fromUnixTimestamp64Micro({earliest:Int64}) - INTERVAL 20 MINUTE AND {{template "regular.sql"}}
    GROUP BY cluster, kind, api_group, day
) AS pulsing
JOIN arrivals USING (cluster, kind, api_group)
LEFT JOIN (
    SELECT toString(cluster) AS cluster, toString(kind) AS kind, toString(api_group) AS api_group, name AS day, toUnixTimestamp64Micro(start) AS due
    FROM revisits FINAL
    WHERE revisits.cluster IN (SELECT cluster FROM arrivals) AND NOT withdrawn AND revisits.namespace = '' AND JSONExtractString(doc, 'topic') = {topic:String}
) AS waiting USING (cluster, kind, api_group, day)
WHERE pulsed >= written AND began <= latest + {reach:Int64}

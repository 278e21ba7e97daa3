-- The kinds that new writes bear on. A kind that is due to be judged within `least` of them can wait:
-- they cannot have been followed by a silence until then.
WITH news AS (
    SELECT item.1 AS cluster, item.2 AS kind, item.3 AS api_group, min(item.4) AS written
    FROM (SELECT arrayJoin({news:Array(Tuple(String, String, String, Int64))}) AS item)
    GROUP BY cluster, kind, api_group
)
SELECT cluster, api_group, kind, '' AS any_namespace, '' AS any_name, '' AS any_uid
FROM (
    SELECT toString(cluster) AS cluster, toString(kind) AS kind, toString(api_group) AS api_group, toUnixTimestamp64Micro(max(last)) AS pulsed
    FROM pulses
    WHERE (pulses.cluster, pulses.kind, pulses.api_group) IN (SELECT cluster, kind, api_group FROM news)
        AND since > fromUnixTimestamp64Micro({earliest:Int64}) - INTERVAL 20 MINUTE
        AND (time_only OR has({paths:Array(String)}, path))
    GROUP BY cluster, kind, api_group
) AS pulsing
JOIN news USING (cluster, kind, api_group)
LEFT JOIN (
    SELECT toString(cluster) AS cluster, toString(kind) AS kind, toString(api_group) AS api_group, toUnixTimestamp64Micro(start) AS due
    FROM revisits FINAL
    WHERE NOT withdrawn AND JSONExtractString(doc, 'topic') = {topic:String}
) AS waiting USING (cluster, kind, api_group)
WHERE pulsed >= written AND (due = 0 OR written <= due - {least:Int64})
UNION ALL
-- A silence also rests on what else its cluster wrote.
SELECT cluster, api_group, kind, '', '', ''
FROM (
    SELECT toString(cluster) AS cluster, toString(kind) AS kind, toString(api_group) AS api_group, toUnixTimestamp64Micro(end) AS until
    FROM interests FINAL
    WHERE NOT withdrawn AND topic = {topic:String} AND in_kind = {anyKind:String}
) AS interested
JOIN (SELECT cluster, min(written) AS first_written FROM news GROUP BY cluster) AS clusters USING (cluster)
WHERE first_written <= until

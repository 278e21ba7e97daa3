-- Counts the updates of some objects in some ranges. A range comes once for each hour that it lies in.
WITH asked AS (
    SELECT item.1 AS number, item.2 AS cluster, item.3 AS kind, item.4 AS api_group, item.5 AS uid,
        toDateTime(item.6, 'UTC') AS hour, item.7 AS since, item.8 AS until
    FROM (SELECT arrayJoin({ranges:Array(Tuple(UInt32, String, String, String, String, Int64, Int64, Int64))}) AS item)
)
SELECT number, uniqExactIf(resource_version, class != 'no-op-writes'), uniqExactIf(resource_version, class = 'no-op-writes'),
    uniqExactIf(resource_version, class = 'spec')
FROM (
    SELECT toString(cluster) AS cluster, uid, toStartOfHour(time) AS hour, toUnixTimestamp64Micro(time) AS at, resource_version, class
    FROM write_log
    WHERE (write_log.cluster, kind, api_group, toStartOfHour(time)) IN (SELECT cluster, kind, api_group, hour FROM asked) AND op = 'update' AND dated
) AS updates
JOIN asked USING (cluster, uid, hour)
WHERE at > since AND at <= until
GROUP BY number

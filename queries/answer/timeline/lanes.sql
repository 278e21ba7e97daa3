-- The names in a scope: those that something happened to in the window, those being deleted, and those that were only there.
WITH fromUnixTimestamp64Micro({since:Int64}) AS window_start, fromUnixTimestamp64Micro({until:Int64}) AS window_end,
names AS (
    SELECT cluster, api_group, kind, namespace, name, countIf(sort = 'change') AS changes, countIf(sort != 'reported') > 0 AS recorded,
        countIf(sort != 'baseline') > 0 AS active, minIf(time, sort != 'baseline') AS first
    FROM (
        SELECT cluster, api_group, kind, namespace, name, time, sort FROM ({{template "happenings.sql" .}})
        UNION ALL
        SELECT cluster, api_group, kind, namespace, name, greatest(start, window_start), 'deletion'
        FROM deletion_records FINAL
        WHERE ({{.}}) AND NOT withdrawn AND start <= window_end AND ifNull(end >= window_start, true)
        UNION ALL
        SELECT cluster, api_group, kind, namespace, name, window_end, 'baseline'
        FROM object_records
        WHERE ({{.}}) AND ifNull(created, last_seen) <= window_end
            AND uid NOT IN (SELECT uid FROM deletion_records FINAL WHERE ({{.}}) AND NOT withdrawn AND end < window_start)
    )
    GROUP BY cluster, api_group, kind, namespace, name
),
-- An Event that lacks a group or a namespace, or has its kind in lower case, belongs to the one recorded name that it fits.
fitted AS (
    SELECT cluster, name, changes, active, first, if(recorded OR NOT fits, own, other) AS meant
    FROM (
        SELECT *, CAST((api_group, kind, namespace), 'Tuple(String, String, String)') AS own,
            countIf(recorded) OVER namesakes AS others, minIf(own, recorded) OVER namesakes AS other,
            others = 1 AND (api_group = '' OR api_group = other.1) AND (namespace = '' OR other.3 = '' OR namespace = other.3) AS fits
        FROM names
        WINDOW namesakes AS (PARTITION BY lower(kind), name)
    )
)
SELECT cluster, meant.1, meant.2, meant.3, name, '' AS any_uid, sum(changes) AS total,
    if(max(active), minIf(first, active), window_end), toBool(max(active)) AS any_active,
    toUInt64(sum(any_active) OVER ()), count() OVER ()
FROM fitted
GROUP BY cluster, meant, name
ORDER BY any_active DESC, total DESC, meant, name
LIMIT {limit:UInt32}

-- The names that have Events in some ranges, and have any Event without a UID of its own.
WITH {ranges:Array(Tuple(String, Int64, Int64))} AS ranges
SELECT DISTINCT cluster, regarding_name
FROM event_records
WHERE cluster IN (SELECT arrayJoin(ranges).1)
    AND last_time BETWEEN fromUnixTimestamp64Micro(arrayMin(r -> r.2, ranges)) AND fromUnixTimestamp64Micro(arrayMax(r -> r.3, ranges))
    AND (startsWith(uid, 'row-') OR startsWith(uid, 'derived-')
        OR (cluster, regarding_name) IN (SELECT cluster, name FROM event_repeats WHERE key = ''))

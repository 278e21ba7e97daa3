-- The Events in some ranges that one of the catalogue's patterns fits.
WITH {ranges:Array(Tuple(String, Int64, Int64))} AS ranges
SELECT cluster, uid, regarding_group, regarding_kind, regarding_namespace, regarding_name, message, reporter, first_time, last_time,
    first_slack_seconds, slack_seconds, max(if(startsWith(uid, 'row-'), toUInt64OrZero(resource_version), 0))
FROM event_records
WHERE cluster IN (SELECT arrayJoin(ranges).1)
    AND last_time BETWEEN fromUnixTimestamp64Micro(arrayMin(r -> r.2, ranges)) AND fromUnixTimestamp64Micro(arrayMax(r -> r.3, ranges))
    AND match(if(startsWith(message, {combined:String}), substring(message, length({combined:String}) + 1), message), {pattern:String})
GROUP BY ALL

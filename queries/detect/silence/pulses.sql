-- When those fields were written within a range.
SELECT cluster, api_group, kind, path, actor, time_only, since, groupBitOr(slots)
FROM pulses
WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))}
    AND since >= fromUnixTimestamp({since:Int64}) AND since < fromUnixTimestamp({until:Int64}) AND {{template "regular.sql"}}
GROUP BY cluster, api_group, kind, path, actor, time_only, since
ORDER BY cluster, api_group, kind, path, actor, time_only, since
LIMIT {each:UInt32} BY cluster, api_group, kind, path, actor, time_only

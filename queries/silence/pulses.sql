-- When the fields that could be a regular writer's were written.
SELECT cluster, api_group, kind, path, actor, time_only, since, groupBitOr(slots)
FROM pulses
WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))} AND (time_only OR has({paths:Array(String)}, path))
GROUP BY cluster, api_group, kind, path, actor, time_only, since
ORDER BY cluster, api_group, kind, path, actor, since

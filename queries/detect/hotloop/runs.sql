-- Joins each track's hot minutes into runs, with a row for each pattern in a run. It takes some kinds
-- on every cluster, and all creation, since that explains what happens to the owners.
SELECT cluster, argMin(api_group, key), argMin(kind, key), argMin(namespace, key), argMin(name, key), argMin(uid, key),
    scope, track, run, pattern, min(start), assumeNotNull(max(end)), sum(writes) AS total, sum(removed),
    argMin(first_version, key), argMax(last_version, key), argMin(turns, key)
FROM (
    SELECT *, sum(begins_run) OVER (PARTITION BY cluster, scope, shape, track ORDER BY start, key ROWS UNBOUNDED PRECEDING) AS run
    FROM (
        SELECT cluster, scope, key, api_group, kind, namespace, name, uid, start, end,
            shape, track, pattern, writes, removed, first_version, last_version, turns,
            ifNull(start > addSeconds(max(end) OVER earlier, {pause:UInt32}), 1) AS begins_run
        FROM hot_minutes FINAL
        WHERE (has({scopes:Array(String)}, scope) OR shape = 'creating') AND NOT withdrawn
        WINDOW earlier AS (PARTITION BY cluster, scope, shape, track ORDER BY start, key ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    )
)
GROUP BY cluster, scope, shape, track, run, pattern
ORDER BY cluster, scope, shape, track, run, total DESC, pattern

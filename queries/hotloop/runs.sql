-- Joins each object's hot minutes into runs, with a row for each pattern in a run.
SELECT cluster, api_group, kind, namespace, name, uid, run, pattern,
    min(start) AS first, assumeNotNull(max(end)) AS last, sum(writes) AS total,
    argMin(first_version, start), argMax(last_version, start)
FROM (
    SELECT *, sum(begins_run) OVER (PARTITION BY cluster, uid ORDER BY start, key ROWS UNBOUNDED PRECEDING) AS run
    FROM (
        SELECT cluster, key, api_group, kind, namespace, name, uid, start, end, pattern, writes, first_version, last_version,
            ifNull(start > addSeconds(max(end) OVER earlier, {pause:UInt32}), 1) AS begins_run
        FROM hot_minutes FINAL
        WHERE (cluster, scope) IN {scopes:Array(Tuple(String, String))} AND NOT withdrawn
        WINDOW earlier AS (PARTITION BY cluster, uid ORDER BY start, key ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    )
)
GROUP BY cluster, api_group, kind, namespace, name, uid, run, pattern
ORDER BY cluster, uid, run, total DESC, pattern

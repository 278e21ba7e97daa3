-- The view clusters, with the unwatched kinds left as JSON.
WITH (until, length(watched)) AS newest
SELECT cluster, min(since), max(until), argMax(length(watched), newest), argMax(unwatched, newest),
    argMax(clock_offset_ms, until) / 1000, argMax(cluster_uid, until)
FROM coverage_records FINAL
GROUP BY cluster
ORDER BY cluster

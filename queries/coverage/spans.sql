SELECT cluster, source, span, since, until, listed_after, excerpt, clock_offset_ms, cluster_uid, arrayStringConcat(watched, '\0'), unwatched
FROM coverage_records FINAL
WHERE tuple(cluster) IN {clusters:Array(Tuple(String))}
ORDER BY cluster, since, source, span

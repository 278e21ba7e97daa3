SELECT cluster, source, span, since, until, listed_after, excerpt, clock_offset_ms, cluster_uid, watched, unwatched
FROM coverage_records FINAL
WHERE {all:Bool} OR tuple(cluster) IN {clusters:Array(Tuple(String))}
ORDER BY cluster, since, source, span

SELECT cluster, source, span, since, until, listed_after, excerpt, clock_offset_ms, cluster_uid, arrayStringConcat(watched, '\0'), unwatched
FROM coverage_records FINAL
-- As a parameter, the choice of some clusters or all would keep the index from being used.
{{if .}}WHERE tuple(cluster) IN {clusters:Array(Tuple(String))}{{end}}
ORDER BY cluster, since, source, span

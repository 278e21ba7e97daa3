SELECT cluster, covered_since, covered_until, kinds_watched, kinds_unwatched, clock_offset_seconds, cluster_uid
FROM clusters
ORDER BY cluster

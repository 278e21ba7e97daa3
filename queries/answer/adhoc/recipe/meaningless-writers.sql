-- Who writes most without changing anything but timestamps or list order
SELECT actor, count() AS writes, kind, paths, uniqExact(cluster, uid) AS objects, uniqExact(cluster) AS clusters
FROM changes
WHERE class IN ('timestamp-only', 'order-only')
GROUP BY actor, kind, paths
ORDER BY writes DESC, actor, kind
LIMIT 20

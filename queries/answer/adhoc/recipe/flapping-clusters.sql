-- Clusters whose availability, as the hub reports it, keeps changing
-- least = 3
SELECT name AS managed_cluster, count() AS flips, cluster AS hub, min(time) AS first_flip, max(time) AS last_flip
FROM changes
WHERE kind = 'ManagedCluster' AND has(paths, 'status.conditions[type=ManagedClusterConditionAvailable].status')
GROUP BY hub, managed_cluster
HAVING flips >= {least:UInt32}
ORDER BY flips DESC, managed_cluster

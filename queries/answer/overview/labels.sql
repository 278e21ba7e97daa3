-- The labels of each name's latest ManagedCluster, which may be gone. A hub is its own local cluster.
SELECT toString(if(labels['local-cluster'] = 'true', cluster, name)) AS called, argMax(labels, (created, recency)) AS latest
FROM object_records
WHERE kind = 'ManagedCluster' AND api_group = 'cluster.open-cluster-management.io'
GROUP BY called

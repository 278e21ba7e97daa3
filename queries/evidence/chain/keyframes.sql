SELECT cluster, api_group, kind, namespace, name, uid, resource_version, deleted, branch, argMax(body, rank)
FROM keyframes
WHERE (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
    IN {versions:Array(Tuple(String, String, String, String, String, String, String, Bool))}
GROUP BY cluster, kind, namespace, name, api_group, uid, resource_version, deleted, branch

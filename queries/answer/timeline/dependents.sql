SELECT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM links
WHERE cluster = {cluster:String} AND link = concat('owner:', {uid:String})
GROUP BY cluster, api_group, kind, namespace, name
ORDER BY max(born) DESC, kind, name
LIMIT {limit:UInt32}

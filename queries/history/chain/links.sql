-- Each version asked for and those just before it, which its chain will most likely need.
WITH {versions:Array(Tuple(String, String, String, String, String, String, String, Bool))} AS wanted,
    objects AS (SELECT v.1, v.2, v.3, v.4, v.5, v.6 FROM (SELECT arrayJoin(wanted) AS v)),
    nearby AS (
        SELECT DISTINCT cluster, kind, namespace, name, api_group, uid, resource_version
        FROM change_records
        INNER JOIN (SELECT v.1 AS cluster, v.6 AS uid, v.7 AS newest FROM (SELECT arrayJoin(wanted) AS v)) AS bounds USING (cluster, uid)
        WHERE (cluster, kind, namespace, name, api_group, uid) IN objects
            AND NOT deleted AND length(resource_version) = length(newest) AND resource_version <= newest
        ORDER BY resource_version DESC
        LIMIT {depth:UInt32} BY cluster, kind, namespace, name, api_group, uid
    )
SELECT cluster, api_group, kind, namespace, name, uid, resource_version, previous_version, patch,
    toBool((cluster, kind, namespace, name, api_group, uid, resource_version) IN (
        SELECT cluster, kind, namespace, name, api_group, uid, resource_version
        FROM keyframes
        WHERE (cluster, kind, namespace, name, api_group, uid) IN objects AND NOT deleted
    ))
FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid, resource_version) IN nearby AND NOT deleted

-- The subjects that looked at records which have been added to, within the time that they looked at.
SELECT DISTINCT topic, cluster, api_group, kind, namespace, name, '' AS any_uid
FROM (
    SELECT topic, cluster, api_group, kind, namespace, name, toUnixTimestamp64Micro(end) AS until,
        toString(in_cluster) AS target_cluster, toString(in_kind) AS target_kind, toString(in_namespace) AS target_namespace
    FROM interests FINAL
    WHERE NOT withdrawn AND in_name = ''
) AS waiting
JOIN (
    SELECT item.1 AS target_cluster, item.2 AS target_kind, item.3 AS target_namespace, item.4 AS since
    FROM (SELECT arrayJoin({news:Array(Tuple(String, String, String, Int64))}) AS item)
) AS touched USING (target_cluster, target_kind, target_namespace)
WHERE since <= until

-- Some of each run's children: the earliest, but no more from one minute than leaves room for the next few.
WITH {runs:Array(Tuple(UInt32, String, String, String, String, String, Int64, Int64))} AS runs
SELECT number, cluster, api_group, kind, namespace, name, uid
FROM (
    SELECT *, row_number() OVER (PARTITION BY number, toStartOfMinute(born) ORDER BY born, uid) AS place
    FROM (
        SELECT toString(cluster) AS cluster, link, toString(api_group) AS api_group, toString(kind) AS kind, toString(namespace) AS namespace, name, uid, min(born) AS born
        FROM links
        WHERE (links.cluster, link) IN (SELECT item.2, item.3 FROM (SELECT arrayJoin(runs) AS item))
        GROUP BY cluster, link, api_group, kind, namespace, name, uid
    ) AS children
    JOIN (
        SELECT item.1 AS number, item.2 AS cluster, item.3 AS link, item.4 AS api_group, item.5 AS kind, item.6 AS namespace, item.7 AS since, item.8 AS until
        FROM (SELECT arrayJoin(runs) AS item)
    ) AS wanted USING (cluster, link, api_group, kind, namespace)
    WHERE toUnixTimestamp64Micro(born) BETWEEN since AND until
)
ORDER BY number, place * 8 > {limit:UInt32}, born, uid
LIMIT {limit:UInt32} BY number

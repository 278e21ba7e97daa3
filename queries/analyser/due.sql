-- The subjects that new coverage bears on: their time has come, or it may fill one of their gaps.
WITH {arrivals:Array(Tuple(String, Int64, Int64, Bool))} AS arrivals
SELECT topic, cluster, api_group, kind, namespace, name, '' AS any_uid
FROM (
    SELECT JSONExtractString(doc, 'topic') AS topic, cluster, api_group, kind, namespace, name,
        toUnixTimestamp64Micro(start) AS due, toUnixTimestamp64Micro(end) AS unsure_until
    FROM revisits FINAL
    WHERE cluster IN (SELECT arrayJoin(arrivals).1) AND NOT withdrawn
) AS waiting
JOIN (
    SELECT item.1 AS cluster, min(item.2) AS since, max(item.3) AS until, max(item.4) AS new_span
    FROM (SELECT arrayJoin(arrivals) AS item)
    GROUP BY cluster
) AS covered USING (cluster)
WHERE due <= until OR (new_span AND due < {never:Int64}) OR ifNull(unsure_until > since, false)

-- Touches that stand for all that is stored. Writes may have expired, so only their own range is touched.
SELECT * FROM (
    SELECT 'object' AS topic, cluster, api_group, kind, namespace, name, '' AS any_uid, min(last_seen), max(last_seen)
    FROM object_records
    GROUP BY cluster, api_group, kind, namespace, name
    UNION ALL
    SELECT 'writes', cluster, api_group, kind, namespace, '', '', min(time), max(time)
    FROM change_records
    GROUP BY cluster, api_group, kind, namespace, week
    UNION ALL
    SELECT 'events', cluster, '', '', '', '', '', min(last_time), max(last_time)
    FROM event_records
    GROUP BY cluster
    UNION ALL
    SELECT 'requests', cluster, '', '', namespace, '', '', min(received), max(time)
    FROM request_records
    GROUP BY cluster, namespace
    UNION ALL
    SELECT 'writes', cluster, api_group, kind, namespace, '', '', min(time), max(time)
    FROM request_records
    WHERE effect = 'none' AND NOT deletes
    GROUP BY cluster, api_group, kind, namespace, toMonday(time)
    UNION ALL
    SELECT 'snapshot', cluster, api_group, kind, '', '', '', min(time), max(time)
    FROM milestones
    WHERE startsWith(source, 'snapshot-')
    GROUP BY cluster, api_group, kind
    UNION ALL
    SELECT DISTINCT 'object', cluster, api_group, kind, namespace, name, '', toDateTime64(0, 6, 'UTC'), toDateTime64(0, 6, 'UTC')
    FROM mentions
)
ORDER BY cluster, namespace

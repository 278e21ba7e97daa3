-- Names that many objects have had in turn
SELECT name, count() + 1 AS uids, cluster, kind, namespace,
    arraySort(groupUniqArrayIf(actor, actor != '')) AS creators, max(time) AS latest
FROM recreations
GROUP BY cluster, api_group, kind, namespace, name
ORDER BY uids DESC, name, cluster, kind
LIMIT 50

-- The names of one kind that fit a selector, whether they were recorded or only mentioned in Events.
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM (
    SELECT cluster, api_group, kind, namespace, name FROM milestones
    WHERE ({label:String} = '' OR labels[{label:String}] = {value:String})
        AND (NOT {leaving:Bool} OR (deleted OR deletion_timestamp IS NOT NULL)
            AND toUnixTimestamp64Micro(ifNull(subtractSeconds(deletion_timestamp, grace_seconds), time)) BETWEEN {since:Int64} AND {until:Int64})
    UNION ALL
    SELECT cluster, api_group, kind, namespace, name FROM mentions
    WHERE {label:String} = ''
)
WHERE cluster = {cluster:String} AND kind = {kind:String} AND api_group = {group:String}
    AND ({namespace:String} = '' OR namespace = {namespace:String})
    AND startsWith(name, {prefix:String}) AND match(name, {pattern:String})
ORDER BY namespace, name

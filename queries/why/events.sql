-- The Events that hang on a name, and those whose message is about it.
WITH mentioned AS (
    SELECT uid, time FROM mentions
    WHERE (cluster, kind, namespace, name, catalogue) = ({cluster:String}, {kind:String}, {namespace:String}, {name:String}, {catalogue:String})
        AND (loose OR api_group = {group:String})
)
SELECT namespace, name, uid, resource_version, regarding_group, regarding_kind, regarding_namespace, regarding_name, regarding_uid,
    type, reason, message, reporter, count, first_time, last_time
FROM (
    SELECT * FROM (
        SELECT * FROM event_records
        WHERE cluster = {cluster:String} AND regarding_kind = {kind:String} AND regarding_name = {name:String}
            AND regarding_group IN ({group:String}, '')
            AND (regarding_namespace = {namespace:String} OR {namespace:String} = '')
        UNION ALL
        SELECT * FROM event_records
        WHERE cluster = {cluster:String} AND (uid, last_time) IN mentioned
    )
    WHERE last_time <= fromUnixTimestamp64Micro({until:Int64})
    ORDER BY toUInt128OrZero(resource_version) DESC
    LIMIT 1 BY uid
)
ORDER BY last_time DESC, uid
LIMIT 20

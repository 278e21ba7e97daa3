SELECT namespace, name, uid, resource_version, regarding_uid, type, reason, message, reporter, count, first_time, last_time
FROM (
    SELECT * FROM event_records
    WHERE cluster = {cluster:String} AND regarding_kind = {kind:String} AND regarding_name = {name:String}
        AND regarding_group IN ({group:String}, '')
        AND (regarding_namespace = {namespace:String} OR {namespace:String} = '')
        AND last_time <= fromUnixTimestamp64Micro({until:Int64})
    ORDER BY toUInt128OrZero(resource_version) DESC
    LIMIT 1 BY uid
)
ORDER BY last_time DESC, uid
LIMIT 20

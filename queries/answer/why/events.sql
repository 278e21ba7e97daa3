-- The Events that hang on a name, and those whose message is about it.
WITH mentioned AS (
    SELECT uid, time FROM mentions
    WHERE (cluster, kind, namespace, name, catalogue) = ({cluster:String}, {kind:String}, {namespace:String}, {name:String}, {catalogue:String})
        AND (loose OR api_group = {group:String})
)
SELECT {{eventColumns}} FROM (
    SELECT * FROM (
        SELECT * FROM event_records
        -- A table gives a kind in lower case, and may give no namespace.
        WHERE cluster = {cluster:String} AND regarding_kind IN ({kind:String}, lower({kind:String})) AND regarding_name = {name:String}
            AND regarding_group IN ({group:String}, '')
            AND (regarding_namespace IN ({namespace:String}, '') OR {namespace:String} = '')
        UNION ALL
        SELECT * FROM event_records
        WHERE cluster = {cluster:String} AND (uid, last_time) IN mentioned
    )
    WHERE last_time <= fromUnixTimestamp64Micro({until:Int64})
        AND uid NOT IN (SELECT key FROM event_repeats FINAL WHERE cluster = {cluster:String} AND superseded AND NOT withdrawn)
    ORDER BY toUInt128OrZero(resource_version) DESC
    LIMIT 1 BY uid
)
ORDER BY last_time DESC, uid
LIMIT 20

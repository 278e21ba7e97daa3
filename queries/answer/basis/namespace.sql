-- A row if anything is stored of the namespace.
SELECT 1 FROM (
    SELECT cluster FROM object_records WHERE namespace = {namespace:String} OR (kind, name) = ('Namespace', {namespace:String})
    UNION ALL SELECT cluster FROM mentions WHERE namespace = {namespace:String} OR (kind, name) = ('Namespace', {namespace:String})
    UNION ALL SELECT cluster FROM event_records WHERE regarding_namespace = {namespace:String}
    UNION ALL SELECT cluster FROM request_records WHERE namespace = {namespace:String}
)
WHERE {cluster:String} = '' OR cluster = {cluster:String}
LIMIT 1

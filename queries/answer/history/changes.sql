-- Every sighting of some versions. FINAL would cost half as much again, to fold the few repeats.
FROM change_records
WHERE (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
    IN {versions:Array(Tuple(String, String, String, String, String, String, String, Bool))}

FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
    IN {versions:Array(Tuple(String, String, String, String, String, String, String, Bool))}

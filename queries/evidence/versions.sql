-- One object's versions in a range.
SELECT {{changeColumns}} FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid) IN {objects:Array(Tuple(String, String, String, String, String, String))}
    AND NOT deleted AND time > fromUnixTimestamp64Micro({since:Int64}) AND time <= fromUnixTimestamp64Micro({until:Int64})
    AND (previous_version = '' OR arrayExists(path -> arrayExists(prefix -> startsWith(path, prefix), {prefixes:Array(String)}), paths))

-- The dated writes to what some objects ask for, in a range.
SELECT {{changeColumns}} FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group) IN {names:Array(Tuple(String, String, String, String, String))}
    AND op = 'update' AND class = 'spec' AND precision != 'interval' AND deletion_timestamp IS NULL
    AND time BETWEEN fromUnixTimestamp64Micro({since:Int64}) AND fromUnixTimestamp64Micro({until:Int64})

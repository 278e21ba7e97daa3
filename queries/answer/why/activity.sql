SELECT count(), countIf(class IN ('timestamp-only', 'order-only')), max(time), argMax(actor, time), argMax(paths, time)
FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid) = ({cluster:String}, {kind:String}, {namespace:String}, {name:String}, {group:String}, {uid:String})
    AND op = 'update' AND time <= fromUnixTimestamp64Micro({until:Int64})

-- Each object's newest version by an instant, or else its oldest. Of one that had been restored by then, only those since count.
FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid) IN {objects:Array(Tuple(String, String, String, String, String, String))}
    AND (NOT has({restored:Array(String)}, concat(toString(cluster), ' ', uid))
        OR toUnixTimestamp64Micro(time)
            BETWEEN {restored_at:Array(Int64)}[indexOf({restored:Array(String)}, concat(toString(cluster), ' ', uid))] AND {at:Int64})
ORDER BY (time <= fromUnixTimestamp64Micro({at:Int64}) AS written) DESC, deleted,
    if(written, -1, 1) * toInt128OrZero(resource_version), if(written, -1, 1) * toUnixTimestamp64Micro(time)
LIMIT 1 BY cluster, uid

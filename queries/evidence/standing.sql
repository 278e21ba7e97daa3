-- Each object's newest version by its instant, or else its oldest. Of one that had been restored by then, only those since count.
SELECT {{changeColumns}} FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid) IN {objects:Array(Tuple(String, String, String, String, String, String))}
    AND (({restored_at:Array(Int64)}[indexOf({uids:Array(String)}, concat(toString(cluster), ' ', uid)) AS place] AS restored_at) = 0
        OR toUnixTimestamp64Micro(time) BETWEEN restored_at AND {at:Array(Int64)}[place])
ORDER BY (toUnixTimestamp64Micro(time) <= {at:Array(Int64)}[place] AS written) DESC, deleted,
    if(written, -1, 1) * toInt128OrZero(resource_version), if(written, -1, 1) * toUnixTimestamp64Micro(time)
LIMIT 1 BY cluster, uid

-- The versions of some objects that changed what is compared: those after each object's last that was read, or else those up to that.
FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group, uid) IN {objects:Array(Tuple(String, String, String, String, String, String))}
    AND NOT deleted
    AND ((toUInt128OrZero(resource_version), toUnixTimestamp64Micro(time)) > (
        toUInt128OrZero({versions:Array(String)}[indexOf({begun:Array(String)}, concat(toString(cluster), ' ', uid))]),
        {times:Array(Int64)}[indexOf({begun:Array(String)}, concat(toString(cluster), ' ', uid))])) = {unread:Bool}
    AND (previous_version = '' OR {{template "relevant.sql"}})

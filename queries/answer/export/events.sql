-- The next Events in key order. One may leave out the group of the object that it hangs on, or only mention it.
SELECT {{eventColumns}} FROM event_records FINAL
WHERE ({cluster:String} = '' OR cluster = {cluster:String})
    AND toUnixTimestamp64Micro(last_time) BETWEEN {since:Int64} AND {until:Int64}
    AND ({every_name:Bool} OR (cluster, regarding_kind, regarding_namespace, regarding_name, regarding_group) IN (
        SELECT n.1, n.2, n.3, n.4, arrayJoin([n.5, ''])
        FROM (SELECT arrayJoin({names:Array(Tuple(String, String, String, String, String))}) AS n)
    ) OR (cluster, uid) IN (
        SELECT cluster, uid FROM mentions
        WHERE (cluster, kind, namespace, name) IN (
            SELECT m.1, m.2, m.3, m.4 FROM (SELECT arrayJoin({names:Array(Tuple(String, String, String, String, String))}) AS m)
        )
    ))
    AND (cluster > ({after:Array(String)} AS k)[1] OR cluster = k[1] AND (regarding_kind > k[2] OR regarding_kind = k[2]
        AND (regarding_namespace > k[3] OR regarding_namespace = k[3] AND (regarding_name > k[4] OR regarding_name = k[4]
        AND (uid > k[5] OR uid = k[5] AND resource_version > k[6])))))
ORDER BY cluster, regarding_kind, regarding_namespace, regarding_name, uid, resource_version
LIMIT {limit:UInt32}

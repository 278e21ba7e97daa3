-- Records that no coverage vouches for yet are exported too.
SELECT DISTINCT toString(cluster)
FROM (
    SELECT DISTINCT cluster FROM change_records
    WHERE toUnixTimestamp64Micro(time) BETWEEN {since:Int64} AND {until:Int64}
    UNION ALL
    SELECT DISTINCT cluster FROM event_records
    WHERE toUnixTimestamp64Micro(last_time) BETWEEN {since:Int64} AND {until:Int64}
    UNION ALL
    SELECT DISTINCT cluster FROM request_records
    WHERE toUnixTimestamp64Micro(time) BETWEEN {since:Int64} AND {until:Int64}
)
WHERE {cluster:String} = '' OR cluster = {cluster:String}

-- Whether any object, writer or owner has enough writes in a range to matter, and the scopes with hot minutes in it.
SELECT max(by_object) > 0, max(by_writer) > 0, max(by_owner) > 0, groupUniqArrayIf(stored, notEmpty(stored))
FROM (
    SELECT counted.1 = 1 AND count() >= {hot:UInt32} AS by_object,
        counted.1 = 2 AND count() >= {spread:UInt32} AS by_writer,
        counted.1 = 3 AND count() >= {children:UInt32} AS by_owner,
        CAST([], 'Array(String)') AS stored
    FROM write_log
    ARRAY JOIN [(if(op = 'update', 1, 0), uid), (if(op = 'update' AND meaningless, 2, 0), toString(actor)), (if(op = 'create' AND owner != '', 3, 0), owner)] AS counted
    WHERE (cluster, kind, api_group) IN {kinds:Array(Tuple(String, String, String))} AND dated AND counted.1 > 0
        AND time >= fromUnixTimestamp64Micro({since:Int64}) AND time < fromUnixTimestamp64Micro({until:Int64})
    GROUP BY cluster, kind, api_group, counted
    UNION ALL
    SELECT DISTINCT 0, 0, 0, [toString(cluster), scope]
    FROM hot_minutes
    WHERE key >= {from:String} AND key < {to:String}
)

-- The interests under some keys. A tombstone has only its key, so the rows are found first and compared after.
SELECT topic, cluster, api_group, kind, namespace, name, '' AS any_uid, key, toUnixTimestamp64Micro(assumeNotNull(end))
FROM interests FINAL
WHERE (cluster, scope, key) IN (
        SELECT cluster, scope, key FROM interests
        WHERE has({topics:Array(String)}, topic) AND (in_name != '') = {named:Bool} AND end >= fromUnixTimestamp64Micro({since:Int64})
            AND key IN (SELECT arrayJoin(splitByChar(',', {keys:String}))))
    AND NOT withdrawn

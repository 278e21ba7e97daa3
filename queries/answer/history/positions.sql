-- The versions under a name, in order, by their narrow columns alone. One whose
-- resourceVersion is no number is placed by its time, as record.SortVersions does. Each restore begins the order anew.
WITH lives AS (
    SELECT uid, row_number() OVER (ORDER BY ifNull(created, last_seen), toUInt128OrZero(resource_version), last_seen, uid) AS life
    FROM object_records FINAL
    WHERE lower_name = lowerUTF8({name:String}) AND name = {name:String} AND kind = {kind:String}
        AND cluster = {cluster:String} AND namespace = {namespace:String} AND api_group = {group:String}
),
(SELECT max(life) FROM lives WHERE uid = {after_uid:String}) AS after_life,
if(match(resource_version, '^[0-9]+$'), 0, toUnixTimestamp64Micro(time)) AS moment,
greatest(arrayCount(at -> at <= toUnixTimestamp64Micro(time), {restored_at:Array(Int64)}),
    indexOf({restored_by:Array(String)}, splitByChar('~', toString(source))[1])) AS restores,
(restores, life, deleted, moment, length(resource_version), resource_version) AS place,
({after_restores:Int64}, after_life, {after_deleted:Bool}, {after_moment:Int64}, length({after_version:String}), {after_version:String})
    AS after_place,
if({backward:Bool}, -1, 1) AS direction,
cluster = {cluster:String} AND kind = {kind:String} AND namespace = {namespace:String}
    AND name = {name:String} AND api_group = {group:String}
    AND ({uid:String} = '' OR uid = {uid:String})
    AND toUnixTimestamp64Micro(time) BETWEEN {since:Int64} AND {until:Int64} AS chosen
SELECT DISTINCT toInt64(restores), uid, deleted, toInt64(moment), resource_version
FROM (
    SELECT uid, resource_version, deleted, time, source FROM change_records FINAL WHERE chosen
    UNION ALL
    SELECT uid, resource_version, deleted, time, source FROM milestones
    WHERE notEmpty({restored_by:Array(String)}) AND chosen AND op = 'baseline' AND startsWith(source, 'watch-restored-')
) AS versions
INNER JOIN lives USING uid
WHERE if({backward:Bool}, {after_uid:String} = '' OR place < after_place, place > after_place)
ORDER BY direction * restores, direction * life, direction * deleted, direction * moment, direction * length(resource_version),
    if({backward:Bool}, '', resource_version), if({backward:Bool}, resource_version, '') DESC
LIMIT {limit:UInt32}

-- Which sources saw one object, and when it was last seen. After a restore, its highest version need not be the last.
SELECT groupUniqArray(toString(source)), greatest(max(time), (
    SELECT max(last_seen) FROM object_records FINAL
    WHERE lower_name = lowerUTF8({name:String}) AND name = {name:String} AND kind = {kind:String}
        AND cluster = {cluster:String} AND namespace = {namespace:String} AND api_group = {group:String} AND uid = {uid:String}
))
FROM milestones
WHERE cluster = {cluster:String} AND kind = {kind:String} AND namespace = {namespace:String}
    AND name = {name:String} AND api_group = {group:String} AND uid = {uid:String}

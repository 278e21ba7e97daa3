-- Two of the objects that have had a name.
SELECT DISTINCT uid
FROM object_records
WHERE lower_name = lowerUTF8({name:String}) AND name = {name:String} AND kind = {kind:String}
    AND cluster = {cluster:String} AND namespace = {namespace:String} AND api_group = {group:String}
LIMIT 2

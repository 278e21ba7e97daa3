-- The names of one kind that an owner ever had.
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM links
WHERE cluster = {cluster:String} AND link = concat('owner:', {owner:String}) AND kind = {kind:String} AND api_group = {group:String}
ORDER BY namespace, name

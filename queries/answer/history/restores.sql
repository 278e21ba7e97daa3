-- When a list after a restore of the cluster had an object under a name.
SELECT source, time
FROM milestones
WHERE cluster = {cluster:String} AND kind = {kind:String} AND namespace = {namespace:String}
    AND name = {name:String} AND api_group = {group:String} AND op = 'baseline' AND startsWith(source, 'watch-restored-')
ORDER BY time, source

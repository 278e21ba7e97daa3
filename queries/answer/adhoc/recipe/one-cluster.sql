-- Everything about one cluster, on the hub and on it, in the ten minutes from a time
-- cluster
-- since = 10m
WITH {cluster:String} AS chosen, {since:DateTime64(6)} AS began
SELECT time, cluster, kind, namespace, name, what, who, detail FROM (
    SELECT time, cluster, kind, namespace, name, op AS what, actor AS who, arrayStringConcat(paths, ' ') AS detail, labels FROM changes
    UNION ALL
    SELECT time, cluster, regarding_kind, regarding_namespace, regarding_name, reason, reporter, message, map() FROM events)
WHERE time >= began AND time < began + INTERVAL 10 MINUTE
    -- A hub keeps a cluster's objects in a namespace of its name, names them after it, or labels them with it.
    AND (chosen IN (cluster, namespace, name) OR endsWith(name, ':' || chosen) OR has(mapValues(labels), chosen))
ORDER BY time, cluster, kind, name

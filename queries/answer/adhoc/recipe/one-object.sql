-- One object across sites: where it exists, and how often and by whom it was written
-- kind
-- name
SELECT cluster, namespace, toBool(argMax(uid, (time, toUInt128OrZero(resource_version))) IN (SELECT uid FROM objects)) AS present,
    max(time) AS last_change, argMax(generation, (time, toUInt128OrZero(resource_version))) AS last_generation,
    count() AS versions, uniqExact(uid) AS uids,
    argMax(actor, (time, toUInt128OrZero(resource_version))) AS last_actor
FROM changes
WHERE lower(kind) = lower({kind:String}) AND name = {name:String}
GROUP BY cluster, namespace
ORDER BY cluster, namespace

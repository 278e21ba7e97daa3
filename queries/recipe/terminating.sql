-- What is stuck terminating now, by root finalizer, leaving out offline clusters
SELECT finalizer, controller, controller_state, count() AS stalls, uniqExact(cluster) AS clusters,
    round(max(duration_seconds)) AS oldest_seconds, argMax(concat(kind, ' ', name, ' on ', cluster), (duration_seconds, id)) AS oldest
FROM stalls
WHERE ending = 'open' AND cause != 'cluster-unreachable' AND controller_state != 'unreachable'
    -- A cluster is offline too if its records end five minutes before the fleet's.
    AND cluster IN (SELECT cluster FROM clusters WHERE covered_until > (SELECT max(covered_until) FROM clusters) - INTERVAL 5 MINUTE)
GROUP BY ALL
ORDER BY stalls DESC, oldest_seconds DESC, finalizer

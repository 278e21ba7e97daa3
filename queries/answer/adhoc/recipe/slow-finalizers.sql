-- The finalizers that held longest, and how long each was the only one left
SELECT finalizer, round(max(held_seconds), 1) AS longest_seconds, round(sum(alone_seconds), 1) AS seconds_alone,
    count() AS deletions, countIf(NOT released) AS not_released
FROM finalizer_waits
GROUP BY finalizer
ORDER BY longest_seconds DESC, finalizer
LIMIT 20

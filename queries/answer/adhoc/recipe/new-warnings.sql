-- Warning reasons that no cluster had reported before a time
-- since = 24h
SELECT reason, sum(count) AS occurrences, uniqExact(cluster) AS clusters, min(first_time) AS first_seen,
    argMin(message, (first_time, message)) AS example
FROM events
WHERE type = 'Warning'
GROUP BY reason
HAVING first_seen >= {since:DateTime64(6)}
ORDER BY occurrences DESC, reason

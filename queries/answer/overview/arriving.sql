-- The clusters whose records were stored in each of the last two periods. One import is over sooner.
SELECT toString(cluster) AS name
FROM touches
WHERE inserted_at > now64(6) - 2 * {seconds:UInt32}
GROUP BY name
HAVING max(inserted_at) > now64(6) - {seconds:UInt32} AND max(inserted_at) - min(inserted_at) > {seconds:UInt32} / 2
ORDER BY name

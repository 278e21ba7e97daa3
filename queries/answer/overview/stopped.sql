-- The clusters that a shipper last covered within a range. Only a spool numbers its batches, so an imported export is not among them.
SELECT toString(cluster) AS name
FROM coverage_records FINAL
WHERE startsWith(source, 'watch-') AND cluster IN (SELECT cluster FROM batch_runs)
GROUP BY name
HAVING toUnixTimestamp64Micro(max(subtractMilliseconds(until, clock_offset_ms))) BETWEEN {since:Int64} AND {until:Int64}

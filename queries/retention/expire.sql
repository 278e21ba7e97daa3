-- A sink's clock may be ahead of this one, and an expiry must still count as later than the arrival.
INSERT INTO weeks (cluster, week, expired_at)
SELECT cluster, week, addMicroseconds(greatest(arrived_at, fromUnixTimestamp64Micro({now:Int64})), 1)
FROM weeks FINAL
WHERE expired_at <= arrived_at AND greatest(arrived_at, toDateTime64(week + 7, 6, 'UTC')) <= fromUnixTimestamp64Micro({cutoff:Int64});

-- A shipper's span that watches no kind vouches for nothing.
SELECT cluster, since, until FROM coverage
WHERE since < fromUnixTimestamp64Micro({until:Int64}) AND (notEmpty(watched) OR NOT startsWith(source, 'watch-'))

SELECT intDiv(toUnixTimestamp64Micro(time) - {since:Int64}, {step:Int64}) AS bucket, count()
FROM ({{template "loop.sql"}})
GROUP BY bucket

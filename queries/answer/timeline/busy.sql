SELECT min(time), max(time)
FROM ({{template "happenings.sql" .}})
WHERE NOT idle
GROUP BY intDiv(toUnixTimestamp64Micro(time), {step:Int64})

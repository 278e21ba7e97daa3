SELECT min(time), max(time)
FROM (
$happenings
)
WHERE NOT idle
GROUP BY intDiv(toUnixTimestamp64Micro(time), {step:Int64})

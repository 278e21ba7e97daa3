SELECT lane, first, last, remarks, shown.1, shown.2, shown.3, shown.4, shown.5, shown.6, shown.7
FROM (
    SELECT lane, min(time) AS first, max(time) AS last, count() AS remarks,
        argMin((time, slack_seconds, sort, warning, title, leftUTF8(text, 200), source), (NOT warning, time, text)) AS shown
    FROM ({{template "remarks.sql"}})
    GROUP BY lane, roundDown(toUnixTimestamp64Micro(time), {starts:Array(Int64)})
)
ORDER BY first

SELECT actor, paths, class, count() AS writes
FROM ({{template "loop.sql"}})
GROUP BY ALL ORDER BY writes DESC, actor, paths LIMIT 20

SELECT t.name, t.comment, c.name, c.type, c.comment
FROM system.tables AS t
JOIN system.columns AS c ON c.database = t.database AND c.table = t.name
WHERE t.database = currentDatabase() AND t.engine = 'View'
ORDER BY t.name, c.position

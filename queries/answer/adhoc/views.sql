SELECT name FROM system.tables WHERE database = currentDatabase() AND engine = 'View' ORDER BY name

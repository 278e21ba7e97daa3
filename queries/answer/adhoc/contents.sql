SELECT
    (SELECT groupArray(name) FROM system.databases WHERE name != currentDatabase()),
    (SELECT groupArray(lower(name)) FROM system.table_functions)

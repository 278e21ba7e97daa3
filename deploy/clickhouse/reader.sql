-- The user that runs users' SQL. Set its password and the database's name, run this as an administrator,
-- and give the user's DSN to `fleetline serve --sql-clickhouse`.
--
-- The grants are the boundary: without FILE, URL, REMOTE or the like, no table function reaches outside.
-- The profile leaves `readonly` alone, since Fleetline sets that on each query, together with the limits.
CREATE SETTINGS PROFILE IF NOT EXISTS fleetline_reader SETTINGS
    max_execution_time = 30 MIN 0.001 MAX 30,
    max_memory_usage = 1073741824 MIN 1 MAX 1073741824,
    max_threads = 2 MIN 1 MAX 2,
    max_concurrent_queries_for_user = 8 CONST,
    allow_introspection_functions = 0 CONST;

CREATE USER IF NOT EXISTS fleetline_reader IDENTIFIED BY 'CHANGE-ME' DEFAULT DATABASE fleetline SETTINGS PROFILE 'fleetline_reader';

GRANT SELECT ON fleetline.* TO fleetline_reader;

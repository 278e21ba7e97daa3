-- A kind that came from a file may have objects and no names.
SELECT DISTINCT api_group, kind, plural, short_names FROM kind_names
UNION ALL
SELECT toString(api_group), toString(kind), '', []
FROM (
    SELECT DISTINCT api_group, kind FROM object_records
    UNION DISTINCT SELECT DISTINCT api_group, kind FROM mentions WHERE NOT loose OR kind NOT IN (SELECT kind FROM kind_names)
)

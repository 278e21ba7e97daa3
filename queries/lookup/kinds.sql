-- A kind that came from a file may have objects and no names. With a name, only its objects are looked at.
SELECT DISTINCT api_group, kind, plural, short_names FROM kind_names
UNION ALL
SELECT toString(api_group), toString(kind), '', []
FROM (
    SELECT DISTINCT api_group, kind FROM object_records WHERE lower_name BETWEEN lowerUTF8({name:String}) AND if({name:String} = '', '\xFF', lowerUTF8({name:String}))
    UNION DISTINCT SELECT DISTINCT api_group, kind FROM mentions WHERE NOT loose OR kind NOT IN (SELECT kind FROM kind_names)
)

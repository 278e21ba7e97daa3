SELECT * EXCEPT lane FROM ({{template "remarks.sql"}}) ORDER BY time, text LIMIT {limit:UInt32}

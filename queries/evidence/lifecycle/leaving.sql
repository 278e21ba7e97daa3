-- The objects with one of the bare names that have been asked to go.
WITH {hints:Array(Tuple(String, String))} AS hints
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM object_records
WHERE lower_name IN (SELECT lowerUTF8(arrayJoin(hints).2))
    AND (cluster, name) IN (SELECT arrayJoin(hints))
    AND (deleted OR deletion_timestamp IS NOT NULL)

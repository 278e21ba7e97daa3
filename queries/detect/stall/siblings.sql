-- The stalls of some kinds and namespaces that began in some minutes. One that has since been withdrawn does no harm.
WITH {broods:Array(Tuple(String, String, String, Int64))} AS broods
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM deletion_records
WHERE cluster IN (SELECT arrayJoin(broods).1) AND stalled
    AND (cluster, if(api_group = '', kind, concat(kind, '.', api_group)), namespace, intDiv(toUnixTimestamp64Milli(start), 60000)) IN (SELECT arrayJoin(broods))

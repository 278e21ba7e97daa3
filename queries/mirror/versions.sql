-- The newest versions of some objects that changed what is compared.
FROM change_records FINAL
WHERE (cluster, kind, namespace, name, api_group) IN {names:Array(Tuple(String, String, String, String, String))} AND NOT deleted
    AND (previous_version = '' OR
$relevant)
ORDER BY toUInt128OrZero(resource_version) DESC, time DESC
LIMIT {limit:UInt32} BY cluster, uid

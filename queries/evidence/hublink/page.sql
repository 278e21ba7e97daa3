SELECT {{changeColumns}} {{template "versions.sql"}}
ORDER BY toUInt128OrZero(resource_version), time LIMIT {limit:UInt32} BY cluster, uid

-- The records in other orders, for the questions that do not start from one object. ClickHouse fills these at each insert.

-- Each UID's newest version and last sighting, by name.
CREATE TABLE IF NOT EXISTS object_records (
    lower_name String CODEC(ZSTD(1)),
    {{template "object columns"}},
    resource_version String CODEC(ZSTD(1)),
    deleted Bool,
    last_seen DateTime64(6, 'UTC'),
    created Nullable(DateTime64(6, 'UTC')),
    deletion_timestamp Nullable(DateTime64(6, 'UTC')),
    generation Int64,
    finalizers Array(LowCardinality(String)),
    owners String CODEC(ZSTD(1)),
    labels Map(String, String) CODEC(ZSTD(1)),
    recency UInt256 CODEC(ZSTD(1))
) ENGINE = {{engine "ReplacingMergeTree(recency)"}}
ORDER BY (lower_name, kind, cluster, namespace, name, api_group, uid)
{{template "index" 1024}};

CREATE MATERIALIZED VIEW IF NOT EXISTS object_records_feed TO object_records AS
SELECT lowerUTF8(name) AS lower_name, cluster, api_group, kind, namespace, name, uid, resource_version, deleted,
    time AS last_seen, created, deletion_timestamp, generation, finalizers, owners, labels,
    bitShiftLeft(toUInt256(deleted), 192)
        + bitShiftLeft(toUInt256(toUInt128OrZero(resource_version)), 64)
        + toUInt256(toUnixTimestamp64Micro(time)) AS recency
FROM change_records;

-- From what an object may hang on (an owner, a namespace, a CRD, a label's value) to the object.
CREATE TABLE IF NOT EXISTS links (
    cluster LowCardinality(String),
    link String CODEC(ZSTD(1)),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
    born SimpleAggregateFunction(min, DateTime64(6, 'UTC')),
    gone SimpleAggregateFunction(max, Nullable(DateTime64(6, 'UTC')))
) ENGINE = {{engine "AggregatingMergeTree()"}}
ORDER BY (cluster, link, kind, namespace, name, api_group, uid)
{{template "index" 1024}};

CREATE MATERIALIZED VIEW IF NOT EXISTS links_feed TO links AS
SELECT cluster, link, api_group, kind, namespace, name, uid,
    ifNull(created, time) AS born, if(deleted, time, NULL) AS gone
FROM milestones
ARRAY JOIN arrayDistinct(arrayConcat(
    arrayMap(owner -> concat('owner:', JSONExtractString(owner, 'uid')), JSONExtractArrayRaw(owners)),
    if(namespace = '', [], [concat('namespace:', namespace)]),
    if(api_group = '', [], [concat('group:', api_group)]),
    arrayMap(value -> concat('label:', value), if(owners = '[]', mapValues(labels), []))
)) AS link;

-- Every write in time order, without its content.
CREATE TABLE IF NOT EXISTS write_log (
    {{template "object columns"}},
    resource_version String CODEC(ZSTD(1)),
    op LowCardinality(String),
    rank UInt64 CODEC(Delta, ZSTD(1)),
    time DateTime64(6, 'UTC') CODEC(Delta, ZSTD(1)),
    dated Bool,
    earliest Nullable(DateTime64(6, 'UTC')) CODEC(ZSTD(1)),
    class LowCardinality(String),
    paths Array(LowCardinality(String)),
    actor LowCardinality(String),
    owner String CODEC(ZSTD(1)),
    meaningless Bool ALIAS class IN ('timestamp-only', 'order-only', 'no-op-writes')
) ENGINE = {{engine "ReplacingMergeTree()"}}
PARTITION BY toMonday(time)
ORDER BY (cluster, kind, api_group, time, uid, resource_version, op, rank)
{{template "index" 1024}};

CREATE MATERIALIZED VIEW IF NOT EXISTS write_log_feed TO write_log AS
SELECT cluster, api_group, kind, namespace, name, uid, resource_version, op, rank, time,
    precision != 'interval' AS dated, earliest, class, paths, actor,
    if(op = 'update', '', JSONExtractRaw(owners, 1)) AS owner
FROM change_records
WHERE op != 'baseline';

-- A write that changed nothing has no version, so its audit ID takes that place.
CREATE MATERIALIZED VIEW IF NOT EXISTS write_log_no_ops TO write_log AS
SELECT cluster, api_group, kind, namespace, name, uid, id AS resource_version, 'update' AS op, time,
    true AS dated, 'no-op-writes' AS class, user AS actor
FROM request_records
WHERE effect = 'none' AND verb IN ('update', 'patch') AND uid != '';

-- When each field of a kind was written: a bit for every 5 seconds of 20 minutes.
CREATE TABLE IF NOT EXISTS pulses (
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    since DateTime('UTC'),
    path String CODEC(ZSTD(1)),
    actor LowCardinality(String),
    time_only Bool,
    slots SimpleAggregateFunction(groupBitOr, UInt256) CODEC(ZSTD(1)),
    last SimpleAggregateFunction(max, DateTime64(6, 'UTC'))
) ENGINE = {{engine "AggregatingMergeTree()"}}
PARTITION BY toMonday(since)
ORDER BY (cluster, kind, api_group, since, path, actor, time_only)
{{template "index" 1024}};

CREATE MATERIALIZED VIEW IF NOT EXISTS pulses_feed TO pulses AS
SELECT cluster, api_group, kind, toDateTime(intDiv(toUnixTimestamp(time), 1200) * 1200, 'UTC') AS since,
    path, actor, class = 'timestamp-only' AS time_only,
    groupBitOr(bitShiftLeft(toUInt256(1), intDiv(toUnixTimestamp(time) % 1200, 5))) AS slots, max(time) AS last
FROM change_records
ARRAY JOIN paths AS path
WHERE op = 'update'
GROUP BY cluster, api_group, kind, since, path, actor, time_only;

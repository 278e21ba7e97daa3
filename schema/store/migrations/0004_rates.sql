-- What the analyses of rates read, since changes are sorted by object and not by time.

-- Every write in time order, without its content.
CREATE TABLE IF NOT EXISTS write_log (
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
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
    meaningless Bool ALIAS class IN ('timestamp-only', 'order-only')
) ENGINE = {{engine "ReplacingMergeTree()"}}
PARTITION BY toMonday(time)
ORDER BY (cluster, kind, api_group, time, uid, resource_version, op, rank)
SETTINGS index_granularity = 1024;

CREATE MATERIALIZED VIEW IF NOT EXISTS write_log_feed TO write_log AS
SELECT cluster, api_group, kind, namespace, name, uid, resource_version, op, rank, time,
    precision != 'interval' AS dated, earliest, class, paths, actor,
    if(op = 'update', '', JSONExtractRaw(owners, 1)) AS owner
FROM change_records
WHERE op != 'baseline';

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
SETTINGS index_granularity = 1024;

CREATE MATERIALIZED VIEW IF NOT EXISTS pulses_feed TO pulses AS
SELECT cluster, api_group, kind, toDateTime(intDiv(toUnixTimestamp(time), 1200) * 1200, 'UTC') AS since,
    path, actor, class = 'timestamp-only' AS time_only,
    groupBitOr(bitShiftLeft(toUInt256(1), intDiv(toUnixTimestamp(time) % 1200, 5))) AS slots, max(time) AS last
FROM change_records
ARRAY JOIN paths AS path
WHERE op = 'update'
GROUP BY cluster, api_group, kind, since, path, actor, time_only;

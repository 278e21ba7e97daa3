-- How far delivery, analysis, retention and the weekly report have got.

-- What each insert touched. The sink writes these rows last, so the analyser
-- never sees one before its records.
CREATE TABLE IF NOT EXISTS touches (
    inserted_at DateTime64(6, 'UTC') DEFAULT now64(6),
    insert_id LowCardinality(String),
    topic LowCardinality(String),
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String,
    uid String,
    since DateTime64(6, 'UTC'),
    until DateTime64(6, 'UTC')
) ENGINE = {{engine "MergeTree()"}}
ORDER BY inserted_at
TTL toDateTime(inserted_at) + INTERVAL 7 DAY;

-- Parts of a batch too large for one message. They meet here, whichever sinks took them.
CREATE TABLE IF NOT EXISTS fragments (
    cluster String,
    batch String,
    part UInt32,
    body String,
    received_at DateTime('UTC') DEFAULT now()
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY (cluster, batch, part)
TTL received_at + INTERVAL 30 DAY
SETTINGS index_granularity = 8;

CREATE TABLE IF NOT EXISTS quarantine_records (
    digest String,
    received_at DateTime('UTC') DEFAULT now(),
    subject String,
    reason String,
    headers String,
    body String CODEC(ZSTD(1))
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY digest;

-- Stretches of a spool's batches that are stored. A run that became part of a longer one is marked as absorbed.
CREATE TABLE IF NOT EXISTS batch_runs (
    cluster LowCardinality(String),
    epoch String,
    first UInt64,
    last UInt64,
    absorbed Bool,
    held String CODEC(ZSTD(1)),
    since DateTime64(6, 'UTC'),
    stored_at DateTime64(6, 'UTC') DEFAULT now64(6),
    version UInt64 MATERIALIZED last * 2 + absorbed
) ENGINE = {{engine "ReplacingMergeTree(version)"}}
ORDER BY (cluster, epoch, first)
TTL toDateTime(stored_at) + INTERVAL 1 HOUR WHERE absorbed;

-- When a cluster's week last took records, and how far its expiry has got. A later arrival undoes each step.
CREATE TABLE IF NOT EXISTS weeks (
    cluster LowCardinality(String),
    week Date,
    arrived_at SimpleAggregateFunction(max, DateTime64(6, 'UTC')),
    expired_at SimpleAggregateFunction(max, DateTime64(6, 'UTC')),
    cleared_at SimpleAggregateFunction(max, DateTime64(6, 'UTC')),
    forgotten_at SimpleAggregateFunction(max, DateTime64(6, 'UTC'))
) ENGINE = {{engine "AggregatingMergeTree()"}}
ORDER BY (cluster, week);

-- The rows that a step of retention spares or removes, as hashes of their keys.
CREATE TABLE IF NOT EXISTS marks (
    purpose LowCardinality(String),
    id UInt64
) ENGINE = {{engine "MergeTree()"}}
ORDER BY (purpose, id);

-- The weeks whose scheduled report has been written or posted.
CREATE TABLE IF NOT EXISTS report_deliveries (
    target LowCardinality(String),
    week String,
    delivered_at DateTime('UTC') DEFAULT now()
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY (target, week);

-- What the sink writes. Every table folds a repeated row into itself, so a
-- batch may be inserted any number of times, in any grouping.

{{define "change columns"}}
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
    resource_version String CODEC(ZSTD(1)),
    deleted Bool,
    op LowCardinality(String),
    source LowCardinality(String),
    rank UInt64 CODEC(Delta, ZSTD(1)),
    time DateTime64(6, 'UTC') CODEC(Delta, ZSTD(1)),
    precision LowCardinality(String),
    earliest Nullable(DateTime64(6, 'UTC')) CODEC(ZSTD(1)),
    created Nullable(DateTime64(6, 'UTC')) CODEC(ZSTD(1)),
    deletion_timestamp Nullable(DateTime64(6, 'UTC')) CODEC(ZSTD(1)),
    grace_seconds Int64 CODEC(ZSTD(1)),
    generation Int64 CODEC(ZSTD(1)),
    finalizers Array(LowCardinality(String)),
    finalizer_managers Array(LowCardinality(String)),
    finalizers_added Array(LowCardinality(String)),
    finalizers_removed Array(LowCardinality(String)),
    owners String CODEC(ZSTD(1)),
    labels Map(String, String) CODEC(ZSTD(1)),
    previous_version String CODEC(ZSTD(1)),
    paths Array(LowCardinality(String)),
    class LowCardinality(String),
    content_hash UInt64 CODEC(ZSTD(1)),
    actor LowCardinality(String),
    patch String CODEC(ZSTD(3))
{{end}}

-- The week is a column of its own, so that a filter on time cannot prune away
-- a better sighting in another week before FINAL has compared the two.
CREATE TABLE IF NOT EXISTS change_records (
    {{template "change columns"}},
    week Date MATERIALIZED toMonday(time)
) ENGINE = {{engine "ReplacingMergeTree(rank)"}}
PARTITION BY week
ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
SETTINGS index_granularity = 1024;

-- Whole objects are kept apart: the sighting that wins may be a patch while
-- later patches need the loser's keyframe.
CREATE TABLE IF NOT EXISTS keyframes (
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
    resource_version String CODEC(ZSTD(1)),
    deleted Bool,
    rank UInt64,
    week Date,
    body String CODEC(ZSTD(3))
) ENGINE = {{engine "ReplacingMergeTree(rank)"}}
PARTITION BY week
ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
SETTINGS index_granularity = 256;

-- The changes that bear on deletions and recreations, with each source's own sighting.
CREATE TABLE IF NOT EXISTS milestones (
    {{template "change columns"}}
) ENGINE = {{engine "ReplacingMergeTree(rank)"}}
ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted, source)
SETTINGS index_granularity = 1024;

-- Each UID's newest version and last sighting, by name.
CREATE TABLE IF NOT EXISTS object_records (
    lower_name String CODEC(ZSTD(1)),
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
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
SETTINGS index_granularity = 1024;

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
SETTINGS index_granularity = 1024;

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

CREATE TABLE IF NOT EXISTS event_records (
    cluster LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
    resource_version String CODEC(ZSTD(1)),
    regarding_group LowCardinality(String),
    regarding_kind LowCardinality(String),
    regarding_namespace LowCardinality(String),
    regarding_name String CODEC(ZSTD(1)),
    regarding_uid String CODEC(ZSTD(1)),
    type LowCardinality(String),
    reason LowCardinality(String),
    message String CODEC(ZSTD(3)),
    reporter LowCardinality(String),
    count Int64,
    first_time DateTime64(6, 'UTC'),
    last_time DateTime64(6, 'UTC')
) ENGINE = {{engine "ReplacingMergeTree()"}}
PARTITION BY toMonday(last_time)
ORDER BY (cluster, regarding_kind, regarding_namespace, regarding_name, uid, resource_version)
SETTINGS index_granularity = 1024;

-- A heartbeat has no kinds, so max keeps those of the span's full record.
CREATE TABLE IF NOT EXISTS coverage_records (
    cluster LowCardinality(String),
    source String,
    span String,
    since SimpleAggregateFunction(min, DateTime64(6, 'UTC')),
    until SimpleAggregateFunction(max, DateTime64(6, 'UTC')),
    listed_after SimpleAggregateFunction(max, Nullable(DateTime64(6, 'UTC'))),
    excerpt SimpleAggregateFunction(min, Bool),
    clock_offset_ms SimpleAggregateFunction(max, Int64),
    cluster_uid SimpleAggregateFunction(max, String),
    watched SimpleAggregateFunction(max, Array(String)) CODEC(ZSTD(3)),
    unwatched SimpleAggregateFunction(max, String) CODEC(ZSTD(3))
) ENGINE = {{engine "AggregatingMergeTree()"}}
ORDER BY (cluster, source, span)
SETTINGS index_granularity = 256;

CREATE TABLE IF NOT EXISTS kind_names (
    api_group String,
    kind String,
    plural String,
    short_names Array(String)
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY (kind, api_group, plural, short_names);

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

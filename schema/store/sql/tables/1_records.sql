-- What the sink writes. Every table folds a repeated row into itself, so a batch may be inserted any number of times, in any grouping.

-- The week is a column of its own, so that a filter on time cannot prune away
-- a better sighting in another week before FINAL has compared the two.
CREATE TABLE IF NOT EXISTS change_records (
    {{template "change columns"}},
    week Date MATERIALIZED toMonday(time)
) ENGINE = {{engine "ReplacingMergeTree(rank)"}}
PARTITION BY week
ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
{{template "index" 1024}};

-- Whole objects are kept apart: the sighting that wins may be a patch while
-- later patches need the loser's keyframe.
CREATE TABLE IF NOT EXISTS keyframes (
    {{template "object columns"}},
    resource_version String CODEC(ZSTD(1)),
    deleted Bool,
    rank UInt64,
    week Date,
    body String CODEC(ZSTD(3))
) ENGINE = {{engine "ReplacingMergeTree(rank)"}}
PARTITION BY week
ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted)
{{template "index" 256}};

-- The changes that bear on deletions and recreations, with each source's own sighting.
CREATE TABLE IF NOT EXISTS milestones (
    {{template "change columns"}}
) ENGINE = {{engine "ReplacingMergeTree(rank)"}}
ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted, source)
{{template "index" 1024}};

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
    last_time DateTime64(6, 'UTC'),
    slack_seconds Int64,
    first_slack_seconds Int64
) ENGINE = {{engine "ReplacingMergeTree()"}}
PARTITION BY toMonday(last_time)
ORDER BY (cluster, regarding_kind, regarding_namespace, regarding_name, uid, resource_version)
{{template "index" 1024}};

-- A later entry can show what a request did, so the row that knows its effect stands.
CREATE TABLE IF NOT EXISTS request_records (
    {{template "object columns"}},
    id String CODEC(ZSTD(1)),
    resource LowCardinality(String),
    subresource LowCardinality(String),
    verb LowCardinality(String),
    level LowCardinality(String),
    received DateTime64(6, 'UTC') CODEC(ZSTD(1)),
    time DateTime64(6, 'UTC') CODEC(ZSTD(1)),
    user LowCardinality(String),
    impersonator LowCardinality(String),
    user_agent LowCardinality(String),
    source_ip LowCardinality(String),
    code Int64 CODEC(ZSTD(1)),
    message String CODEC(ZSTD(1)),
    effect LowCardinality(String),
    base_version String CODEC(ZSTD(1)),
    resource_version String CODEC(ZSTD(1)),
    query String CODEC(ZSTD(1)),
    members String CODEC(ZSTD(1)),
    known UInt8 MATERIALIZED effect != 'unknown',
    deletes Bool ALIAS verb IN ('delete', 'deletecollection') OR subresource = 'eviction',
    accepted Bool ALIAS effect NOT IN ('failed', 'dry-run')
) ENGINE = {{engine "ReplacingMergeTree(known)"}}
PARTITION BY toMonday(time)
ORDER BY (cluster, namespace, name, api_group, resource, id)
{{template "index" 1024}};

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

-- What the analyser writes. A conclusion is a JSON document, which the API
-- returns as it is; the typed columns are taken from it, so the two cannot
-- disagree. A scope's conclusions are replaced together, and one that no longer
-- holds gets a tombstone.

{{define "conclusion columns"}}
    cluster LowCardinality(String),
    scope String CODEC(ZSTD(1)),
    key String CODEC(ZSTD(1)),
    version UInt64,
    withdrawn Bool,
    digest String,
    doc String CODEC(ZSTD(3)),
    api_group LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'subject', 'group'),
    kind LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'subject', 'kind'),
    namespace LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'subject', 'namespace'),
    name String MATERIALIZED JSONExtractString(doc, 'subject', 'name'),
    uid String MATERIALIZED JSONExtractString(doc, 'subject', 'uid'),
    start DateTime64(6, 'UTC') MATERIALIZED parseDateTime64BestEffortOrZero(JSONExtractString(doc, 'start'), 6, 'UTC'),
    end Nullable(DateTime64(6, 'UTC')) MATERIALIZED parseDateTime64BestEffortOrNull(JSONExtractString(doc, 'end'), 6, 'UTC')
{{end}}

{{define "conclusion engine"}}
ENGINE = {{engine "ReplacingMergeTree(version)"}}
ORDER BY (cluster, scope, key)
{{end}}

CREATE TABLE IF NOT EXISTS deletion_records (
    {{template "conclusion columns"}},
    state LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'state'),
    duration_seconds Float64 MATERIALIZED JSONExtractFloat(doc, 'durationSeconds'),
    precision LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'precision'),
    grace_seconds Int64 MATERIALIZED JSONExtractInt(doc, 'graceSeconds'),
    finalizers Array(String) MATERIALIZED arrayMap(hold -> JSONExtractString(hold, 'name'), JSONExtractArrayRaw(doc, 'finalizers')),
    stalled Bool MATERIALIZED JSONExtractBool(doc, 'stalled'),
    finding_id String MATERIALIZED JSONExtractString(doc, 'findingId')
) {{template "conclusion engine"}}
SETTINGS index_granularity = 1024;

CREATE TABLE IF NOT EXISTS recreation_records (
    {{template "conclusion columns"}}
) {{template "conclusion engine"}}
SETTINGS index_granularity = 1024;

CREATE TABLE IF NOT EXISTS finding_records (
    {{template "conclusion columns"}},
    type LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'type'),
    related_uids Array(String) MATERIALIZED arrayMap(object -> JSONExtractString(object, 'uid'), JSONExtractArrayRaw(doc, 'related'))
) {{template "conclusion engine"}}
SETTINGS index_granularity = 256;

-- One minute of one object's, writer's or owner's looping, so that a long loop is not read again write by write.
CREATE TABLE IF NOT EXISTS hot_minutes (
    {{template "conclusion columns"}},
    shape LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'pattern', 'shape'),
    track String MATERIALIZED JSONExtractString(doc, 'track'),
    pattern String MATERIALIZED JSONExtractRaw(doc, 'pattern'),
    writes UInt64 MATERIALIZED JSONExtractUInt(doc, 'writes'),
    removed UInt64 MATERIALIZED JSONExtractUInt(doc, 'removed'),
    turns String MATERIALIZED JSONExtractRaw(doc, 'turns') CODEC(ZSTD(1)),
    first_version String MATERIALIZED JSONExtractString(doc, 'firstVersion'),
    last_version String MATERIALIZED JSONExtractString(doc, 'lastVersion')
) {{template "conclusion engine"}};

-- Subjects whose conclusions may change through coverage alone.
CREATE TABLE IF NOT EXISTS revisits (
    {{template "conclusion columns"}}
) {{template "conclusion engine"}}
TTL toDateTime(intDiv(version, 1000000)) + INTERVAL 1 DAY WHERE withdrawn;

-- Subjects whose conclusions may change through other objects' records.
CREATE TABLE IF NOT EXISTS interests (
    {{template "conclusion columns"}},
    topic LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'topic'),
    in_cluster LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'in', 'cluster'),
    in_kind LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'in', 'kind'),
    in_namespace LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'in', 'namespace'),
    in_name String MATERIALIZED JSONExtractString(doc, 'in', 'name')
) {{template "conclusion engine"}}
TTL toDateTime(intDiv(version, 1000000)) + INTERVAL 1 DAY WHERE withdrawn;

-- Events, by the name that their message is about under one version of the catalogue. The uid is the Event's.
CREATE TABLE IF NOT EXISTS mentions (
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
    catalogue LowCardinality(String),
    time DateTime64(6, 'UTC'),
    loose Bool,
    means LowCardinality(String),
    detail String CODEC(ZSTD(1)),
    reporter LowCardinality(String),
    message String CODEC(ZSTD(3))
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY (cluster, kind, namespace, name, api_group, catalogue, time, uid, message)
SETTINGS index_granularity = 1024;

CREATE TABLE IF NOT EXISTS analyser_state (
    version UInt64,
    doc String
) ENGINE = {{engine "ReplacingMergeTree(version)"}}
ORDER BY tuple();

-- What the analyser writes. A conclusion is a JSON document, which the API returns as it is. The typed columns are taken from it, so
-- the two cannot disagree. A scope's conclusions are replaced together, and one that no longer holds gets a tombstone.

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
{{template "index" 1024}};

CREATE TABLE IF NOT EXISTS recreation_records (
    {{template "conclusion columns"}}
) {{template "conclusion engine"}}
{{template "index" 1024}};

CREATE TABLE IF NOT EXISTS finding_records (
    {{template "conclusion columns"}},
    type LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'type'),
    related_uids Array(String) MATERIALIZED arrayMap(object -> JSONExtractString(object, 'uid'), JSONExtractArrayRaw(doc, 'related'))
) {{template "conclusion engine"}}
{{template "index" 256}};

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
) {{template "conclusion engine"}}
{{template "index" 8192}};

-- Subjects whose conclusions may change through coverage alone.
CREATE TABLE IF NOT EXISTS revisits (
    {{template "conclusion columns"}}
) {{template "conclusion engine"}}
TTL toDateTime(intDiv(version, 1000000)) + INTERVAL 1 DAY WHERE withdrawn
{{template "index" 8192}};

-- Subjects whose conclusions may change through other objects' records.
CREATE TABLE IF NOT EXISTS interests (
    {{template "conclusion columns"}},
    topic LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'topic'),
    in_cluster LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'in', 'cluster'),
    in_kind LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'in', 'kind'),
    in_namespace LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'in', 'namespace'),
    in_name String MATERIALIZED JSONExtractString(doc, 'in', 'name')
) {{template "conclusion engine"}}
TTL toDateTime(intDiv(version, 1000000)) + INTERVAL 1 DAY WHERE withdrawn
{{template "index" 8192}};

-- Events, by the name that their message is about under one version of the catalogue. The uid is the Event's.
-- A reading is the resourceVersion of an Event that is a table's row, and 0 for any other.
CREATE TABLE IF NOT EXISTS mentions (
    {{template "object columns"}},
    catalogue LowCardinality(String),
    time DateTime64(6, 'UTC'),
    loose Bool,
    means LowCardinality(String),
    detail String CODEC(ZSTD(1)),
    reporter LowCardinality(String),
    message String CODEC(ZSTD(3)),
    slack_seconds Int64,
    reading UInt64
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY (cluster, kind, namespace, name, api_group, catalogue, time, uid, message)
{{template "index" 1024}};

-- What the analyser knows of a version from other records than its own.
CREATE TABLE IF NOT EXISTS refinements (
    {{template "document columns"}},
    uid String MATERIALIZED JSONExtractString(doc, 'uid'),
    resource_version String MATERIALIZED JSONExtractString(doc, 'resourceVersion'),
    deleted Bool MATERIALIZED JSONExtractBool(doc, 'deleted'),
    superseded Bool MATERIALIZED JSONExtractBool(doc, 'superseded'),
    user LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'user'),
    class LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'class'),
    paths Array(String) MATERIALIZED JSONExtract(doc, 'paths', 'Array(String)'),
    finalizers_added Array(String) MATERIALIZED JSONExtract(doc, 'finalizersAdded', 'Array(String)'),
    finalizers_removed Array(String) MATERIALIZED JSONExtract(doc, 'finalizersRemoved', 'Array(String)')
) {{template "conclusion engine"}}
{{template "index" 8192}};

CREATE TABLE IF NOT EXISTS analyser_state (
    version UInt64,
    doc String
) ENGINE = {{engine "ReplacingMergeTree(version)"}}
ORDER BY tuple();

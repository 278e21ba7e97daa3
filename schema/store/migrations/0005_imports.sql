-- What files know that a watch does not, and what they know less well.

ALTER TABLE event_records
    ADD COLUMN IF NOT EXISTS slack_seconds Int64,
    ADD COLUMN IF NOT EXISTS first_slack_seconds Int64;

-- A reading is the resourceVersion of an Event that is a table's row, and 0 for any other.
ALTER TABLE mentions
    ADD COLUMN IF NOT EXISTS slack_seconds Int64,
    ADD COLUMN IF NOT EXISTS reading UInt64;

-- A later entry can show what a request did, so the row that knows its effect stands.
CREATE TABLE IF NOT EXISTS request_records (
    cluster LowCardinality(String),
    api_group LowCardinality(String),
    kind LowCardinality(String),
    namespace LowCardinality(String),
    name String CODEC(ZSTD(1)),
    uid String CODEC(ZSTD(1)),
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
SETTINGS index_granularity = 1024;

-- A write that changed nothing has no version, so its audit ID takes that place.
CREATE MATERIALIZED VIEW IF NOT EXISTS write_log_no_ops TO write_log AS
SELECT cluster, api_group, kind, namespace, name, uid, id AS resource_version, 'update' AS op, time,
    true AS dated, 'no-op-writes' AS class, user AS actor
FROM request_records
WHERE effect = 'none' AND verb IN ('update', 'patch') AND uid != '';

ALTER TABLE write_log MODIFY COLUMN meaningless Bool ALIAS class IN ('timestamp-only', 'order-only', 'no-op-writes');

-- What the analyser knows of a version from other records than its own.
CREATE TABLE IF NOT EXISTS refinements (
    cluster LowCardinality(String),
    scope String CODEC(ZSTD(1)),
    key String CODEC(ZSTD(1)),
    version UInt64,
    withdrawn Bool,
    digest String,
    doc String CODEC(ZSTD(3)),
    uid String MATERIALIZED JSONExtractString(doc, 'uid'),
    resource_version String MATERIALIZED JSONExtractString(doc, 'resourceVersion'),
    deleted Bool MATERIALIZED JSONExtractBool(doc, 'deleted'),
    superseded Bool MATERIALIZED JSONExtractBool(doc, 'superseded'),
    user LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'user'),
    class LowCardinality(String) MATERIALIZED JSONExtractString(doc, 'class'),
    paths Array(String) MATERIALIZED JSONExtract(doc, 'paths', 'Array(String)'),
    finalizers_added Array(String) MATERIALIZED JSONExtract(doc, 'finalizersAdded', 'Array(String)'),
    finalizers_removed Array(String) MATERIALIZED JSONExtract(doc, 'finalizersRemoved', 'Array(String)')
) ENGINE = {{engine "ReplacingMergeTree(version)"}}
ORDER BY (cluster, scope, key);

-- The casts keep each column's type as it was.
CREATE OR REPLACE VIEW changes AS
SELECT time, cluster, api_group, kind, namespace, name, uid,
    CAST(if(found_class = '', own_op, 'update'), 'LowCardinality(String)') AS op,
    CAST(if(found_user = '', own_actor, found_user), 'LowCardinality(String)') AS actor,
    CAST(if(found_class = '', own_paths, found_paths), 'Array(LowCardinality(String))') AS paths,
    multiIf(actor = '', 'unknown', found_user != '' OR startsWith(source, 'audit-'), 'audit', 'managedFields') AS actor_source,
    CAST(if(found_class = '', own_class, found_class), 'LowCardinality(String)') AS class,
    precision, earliest, resource_version, generation, deletion_timestamp, finalizers,
    CAST(if(found_class = '', own_added, found_added), 'Array(LowCardinality(String))') AS finalizers_added,
    CAST(if(found_class = '', own_removed, found_removed), 'Array(LowCardinality(String))') AS finalizers_removed,
    owners, labels, content_hash, patch
FROM (
    SELECT * EXCEPT (op, actor, paths, class, finalizers_added, finalizers_removed),
        op AS own_op, actor AS own_actor, paths AS own_paths, class AS own_class, finalizers_added AS own_added, finalizers_removed AS own_removed
    FROM change_records FINAL
) AS recorded
LEFT JOIN (
    SELECT cluster, uid, resource_version, deleted, superseded, user AS found_user, class AS found_class, paths AS found_paths,
        finalizers_added AS found_added, finalizers_removed AS found_removed
    FROM refinements FINAL
    WHERE NOT withdrawn
) AS found USING (cluster, uid, resource_version, deleted)
WHERE NOT superseded;

CREATE OR REPLACE VIEW events AS
SELECT last_time AS time, cluster, namespace, name, uid, type, reason, message, reporter, count, first_time,
    regarding_group, regarding_kind, regarding_namespace, regarding_name, regarding_uid,
    if(slack_seconds = 0, 'second', 'interval') AS precision,
    if(slack_seconds < 0, NULL, subtractSeconds(last_time, slack_seconds)) AS earliest
FROM event_records
ORDER BY toUInt128OrZero(resource_version) DESC, count DESC, last_time DESC
LIMIT 1 BY cluster, regarding_kind, regarding_namespace, regarding_name, uid;

CREATE OR REPLACE VIEW requests AS
SELECT time, cluster, id, verb, api_group, resource, subresource, kind, namespace, name, uid,
    user, impersonator, user_agent, source_ip, code, effect, message, resource_version, received, level
FROM request_records FINAL;

CREATE OR REPLACE VIEW deletions AS
SELECT cluster, api_group, kind, namespace, name, uid, state, start, end, duration_seconds, precision,
    grace_seconds, finalizers, stalled, toBool(JSONExtractBool(doc, 'forced')) AS forced, finding_id,
    JSONExtractString(doc, 'deletedBy') AS deleted_by
FROM deletion_records FINAL
WHERE NOT withdrawn;

CREATE OR REPLACE VIEW finalizer_waits AS
SELECT cluster, api_group, kind, namespace, name, uid, start,
    JSONExtractString(hold, 'name') AS finalizer,
    JSONExtractString(hold, 'addedBy') AS added_by,
    JSONExtractFloat(hold, 'heldSeconds') AS held_seconds,
    JSONExtractFloat(hold, 'aloneSeconds') AS alone_seconds,
    toBool(JSONExtractBool(hold, 'released')) AS released,
    JSONExtractString(hold, 'removedBy') AS removed_by
FROM deletion_records FINAL
ARRAY JOIN JSONExtractArrayRaw(doc, 'finalizers') AS hold
WHERE NOT withdrawn;

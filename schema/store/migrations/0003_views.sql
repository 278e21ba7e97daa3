-- The views that users' SQL depends on. docs/sql.md describes every column.

CREATE OR REPLACE VIEW changes AS
SELECT time, cluster, api_group, kind, namespace, name, uid, op, actor, paths,
    if(actor = '', 'unknown', 'managedFields') AS actor_source,
    class, precision, earliest, resource_version, generation, deletion_timestamp,
    finalizers, finalizers_added, finalizers_removed, owners, labels, content_hash, patch
FROM change_records FINAL;

CREATE OR REPLACE VIEW coverage AS
SELECT cluster, source, since, until, watched,
    JSONExtract(unwatched, 'Map(String, String)') AS unwatched,
    clock_offset_ms / 1000 AS clock_offset_seconds, cluster_uid
FROM coverage_records FINAL;

CREATE OR REPLACE VIEW clusters AS
SELECT cluster, min(since) AS covered_since, max(until) AS covered_until,
    argMax(length(watched), (until, length(watched))) AS kinds_watched,
    argMax(unwatched, (until, length(watched))) AS kinds_unwatched,
    argMax(clock_offset_seconds, until) AS clock_offset_seconds,
    argMax(cluster_uid, until) AS cluster_uid
FROM coverage
GROUP BY cluster;

-- An object is also known to be gone when its name has a newer UID, or when a
-- later complete list of its kind lacked it.
CREATE OR REPLACE VIEW objects AS
SELECT cluster, api_group, kind, namespace, name, uid, resource_version, generation,
    created, last_seen, deletion_timestamp, finalizers, owners, labels
FROM (
    SELECT *, if(api_group = '', kind, concat(kind, '.', api_group)) AS group_kind
    FROM object_records FINAL
    ORDER BY created DESC NULLS LAST, toUInt128OrZero(resource_version) DESC
    LIMIT 1 BY cluster, api_group, kind, namespace, name
) AS newest
LEFT JOIN (
    SELECT cluster, group_kind, max(listed_after) AS listed_after
    FROM coverage_records FINAL
    ARRAY JOIN watched AS group_kind
    WHERE NOT excerpt
    GROUP BY cluster, group_kind
) AS listings USING (cluster, group_kind)
WHERE NOT deleted AND ifNull(last_seen >= listed_after, true);

CREATE OR REPLACE VIEW events AS
SELECT last_time AS time, cluster, namespace, name, uid, type, reason, message, reporter, count, first_time,
    regarding_group, regarding_kind, regarding_namespace, regarding_name, regarding_uid
FROM event_records
ORDER BY toUInt128OrZero(resource_version) DESC, count DESC, last_time DESC
LIMIT 1 BY cluster, regarding_kind, regarding_namespace, regarding_name, uid;

CREATE OR REPLACE VIEW deletions AS
SELECT cluster, api_group, kind, namespace, name, uid, state, start, end, duration_seconds, precision,
    grace_seconds, finalizers, stalled, toBool(JSONExtractBool(doc, 'forced')) AS forced, finding_id
FROM deletion_records FINAL
WHERE NOT withdrawn;

CREATE OR REPLACE VIEW deletion_phases AS
SELECT cluster, api_group, kind, namespace, name, uid, position,
    JSONExtractString(step, 'phase') AS phase,
    parseDateTime64BestEffortOrZero(JSONExtractString(step, 'start'), 6, 'UTC') AS start,
    JSONExtractFloat(step, 'durationSeconds') AS duration_seconds,
    JSONExtractString(step, 'waitingFor') AS waiting_for,
    JSONExtract(step, 'finalizers', 'Array(String)') AS finalizers,
    JSONExtractString(step, 'blocker', 'uid') AS blocker_uid
FROM deletion_records FINAL
ARRAY JOIN JSONExtractArrayRaw(doc, 'phases') AS step, arrayEnumerate(JSONExtractArrayRaw(doc, 'phases')) AS position
WHERE NOT withdrawn;

CREATE OR REPLACE VIEW finalizer_waits AS
SELECT cluster, api_group, kind, namespace, name, uid, start,
    JSONExtractString(hold, 'name') AS finalizer,
    JSONExtractString(hold, 'addedBy') AS added_by,
    JSONExtractFloat(hold, 'heldSeconds') AS held_seconds,
    JSONExtractFloat(hold, 'aloneSeconds') AS alone_seconds,
    toBool(JSONExtractBool(hold, 'released')) AS released
FROM deletion_records FINAL
ARRAY JOIN JSONExtractArrayRaw(doc, 'finalizers') AS hold
WHERE NOT withdrawn;

CREATE OR REPLACE VIEW recreations AS
SELECT start AS time, cluster, api_group, kind, namespace, name, uid,
    JSONExtractString(doc, 'previousUid') AS previous_uid,
    JSONExtract(doc, 'gapSeconds', 'Nullable(Float64)') AS gap_seconds,
    JSONExtractString(doc, 'precision') AS precision,
    JSONExtractString(doc, 'actor') AS actor,
    JSONExtractString(doc, 'findingId') AS finding_id
FROM recreation_records FINAL
WHERE NOT withdrawn;

CREATE OR REPLACE VIEW update_rates AS
SELECT toStartOfMinute(time) AS minute, cluster, api_group, kind, namespace, name, uid, actor,
    count() AS updates, countIf(class IN ('timestamp-only', 'order-only')) AS meaningless
FROM change_records FINAL
WHERE op = 'update' AND precision != 'interval'
GROUP BY minute, cluster, api_group, kind, namespace, name, uid, actor;

CREATE OR REPLACE VIEW findings AS
SELECT key AS id, type, JSONExtractString(doc, 'cause') AS cause, cluster, api_group, kind, namespace, name, uid,
    start, end, JSONExtractFloat(doc, 'durationSeconds') AS duration_seconds,
    JSONExtractString(doc, 'summary') AS summary,
    JSONExtractString(doc, 'confidence') AS confidence,
    JSONExtract(doc, 'actors', 'Array(String)') AS actors,
    related_uids,
    JSONExtract(doc, 'nextSteps', 'Array(String)') AS next_steps
FROM finding_records FINAL
WHERE NOT withdrawn;

CREATE OR REPLACE VIEW quarantine AS
SELECT received_at, subject, reason, headers, body
FROM quarantine_records FINAL;

-- Each cluster's last report of a failure to watch. Its time is taken off the API server's clock, which a failing shipper may not know.
CREATE TABLE IF NOT EXISTS watch_failures (
    cluster LowCardinality(String),
    since DateTime64(6, 'UTC'),
    until DateTime64(6, 'UTC'),
    clock_offset_ms Int64,
    message String,
    reported_at DateTime64(6, 'UTC') MATERIALIZED subtractMilliseconds(until, clock_offset_ms)
) ENGINE = {{engine "ReplacingMergeTree(reported_at)"}}
ORDER BY cluster;

CREATE OR REPLACE VIEW warnings AS
WITH sources AS (
    SELECT cluster, source, began, ended, own_uid,
        max(ended) OVER earlier AS others_ended,
        argMaxIf(own_uid, ended, own_uid != '') OVER earlier AS others_uid
    FROM (
        SELECT cluster, source, min(since) AS began, max(until) AS ended, max(cluster_uid) AS own_uid
        FROM coverage_records
        WHERE startsWith(source, 'watch-') AND position(source, '~') = 0
        GROUP BY cluster, source
    )
    WINDOW earlier AS (PARTITION BY cluster ORDER BY began ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
)
SELECT toString(cluster) AS cluster, problem, first_time AS since, last_time AS until, message
FROM (
    WITH own_uid != '' AND others_uid != '' AND own_uid != others_uid AS other_cluster,
        -- Two shippers overlap for a moment in a rolling update.
        least(ended, others_ended) > began + INTERVAL 1 MINUTE
            AND cluster NOT IN (SELECT cluster FROM sources WHERE startsWith(source, 'watch-clock-')) AS together
    SELECT cluster,
        multiIf(startsWith(source, 'watch-restored-'), 'restored', startsWith(source, 'watch-clock-'), 'clock-went-back',
            together AND other_cluster, 'two-clusters', together, 'two-shippers', other_cluster, 'reinstalled', '') AS problem,
        began AS first_time, if(together, least(ended, others_ended), began) AS last_time,
        transform(problem, ['restored', 'clock-went-back', 'two-clusters', 'two-shippers', 'reinstalled'], [
            'Its resourceVersions went back, as after a restore of etcd. Findings, history and the view objects follow the restored state.',
            'Its clock went back. Times from before and after overlap, so a duration across that moment, '
                || 'or of a deletion that is still open, can be wrong by the step.',
            'Two different clusters are recorded under this name, so their objects are mixed. Give each shipper a --cluster of its own.',
            'Two shippers record it. Nothing is counted twice, but secret values seem to change unless '
                || 'both have the same hash key. Stop one.',
            'It was reinstalled: kube-system has another UID. The objects of the old cluster count as gone at some time before this.'
        ], '') AS message
    FROM sources
    WHERE problem != ''
    UNION ALL
    SELECT cluster, 'clock-off', min(since), max(until),
        concat('Its clock is ', formatReadableTimeDelta(round(abs(argMax(clock_offset_ms, until)) / 1000)),
            if(argMax(clock_offset_ms, until) > 0, ' ahead', ' behind'),
            '. Durations on it are right, but its times do not line up with those of other clusters.')
    FROM coverage_records FINAL
    WHERE abs(clock_offset_ms) > 60000
    GROUP BY cluster
    UNION ALL
    SELECT cluster, 'spool-full', min(since), max(until),
        'The spool of its shipper was full, so some kinds have a gap. Mend the way to NATS, or raise --spool-size.'
    FROM coverage_records FINAL
    WHERE position(unwatched, 'spool is full') > 0
    GROUP BY cluster, source, toDate(since)
    UNION ALL
    SELECT cluster, 'batches-missing', minIf(since, first > 1), max(stored_at),
        concat('Batches ', toString(maxIf(last, first = 1) + 1), ' to ', toString(minIf(first, first > 1) - 1),
            ' of its shipper have not reached the store. ',
            'Nothing after them counts as coverage until the shipper has sent them, or every object, again.')
    FROM batch_runs FINAL
    WHERE NOT absorbed
    GROUP BY cluster, epoch
    -- Sinks work side by side, so a batch may only be late.
    HAVING max(first) > 1 AND minIf(since, first > 1) < now64(6) - INTERVAL 1 MINUTE
    UNION ALL
    SELECT cluster, 'watch-failing', since, until, message
    FROM watch_failures FINAL
    LEFT JOIN (
        SELECT cluster, toNullable(max(subtractMilliseconds(until, clock_offset_ms))) AS covered_at
        FROM coverage_records FINAL
        WHERE startsWith(source, 'watch-') AND cluster IN (SELECT cluster FROM watch_failures)
        GROUP BY cluster
    ) AS covered USING (cluster)
    -- A shipper that still fails says so with each heartbeat, so one without it ends the warning, after a restart too.
    WHERE ifNull(covered_at <= reported_at, true)
);

ALTER TABLE warnings
    MODIFY COMMENT 'What casts doubt on a cluster''s records, other than a plain gap.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN problem '`watch-failing`, `batches-missing`, `spool-full`, `two-shippers`, `two-clusters`, `reinstalled`, `restored`, `clock-off` or `clock-went-back`.',
    COMMENT COLUMN since 'When it began, or happened.',
    COMMENT COLUMN until 'When it was last seen to last.',
    COMMENT COLUMN message 'What it means, and what to do.';

-- A finding's document keeps the related objects and the next steps that are too many to list with it.
ALTER TABLE finding_records MODIFY COLUMN related_uids Array(String) MATERIALIZED
    arrayMap(object -> JSONExtractString(object, 'uid'),
        arrayConcat(JSONExtractArrayRaw(doc, 'related'), JSONExtractArrayRaw(doc, 'moreRelated')));

CREATE OR REPLACE VIEW next_steps AS
WITH extractGroups(step, '(?s)^(.*?:) ((?:kubectl|fleetline) .*)$') AS parts
SELECT finding_id, position, if(empty(parts), step, parts[1]) AS advice, parts[2] AS command
FROM (
    WITH JSONExtract(doc, 'nextSteps', 'Array(String)') AS listed, JSONExtract(doc, 'moreSteps', 'Array(String)') AS more
    SELECT key AS finding_id, if(empty(more), listed, arrayConcat(arrayPopBack(listed), more)) AS steps
    FROM finding_records FINAL
    WHERE NOT withdrawn
)
ARRAY JOIN steps AS step, arrayEnumerate(steps) AS position;

ALTER TABLE next_steps
    MODIFY COMMENT 'A row for each next step of each finding. A finding itself lists at most 20.',
    COMMENT COLUMN finding_id 'The finding''s ID.',
    COMMENT COLUMN position 'The step''s place, from 1. The safest come first.',
    COMMENT COLUMN advice 'What to do, in words.',
    COMMENT COLUMN command 'The command that does it; else empty. Put your own context in place of the one that a `kubectl` command names.';

-- A restored cluster uses its resourceVersions again. The branch keeps such a version apart from the one that was undone.
ALTER TABLE change_records ADD COLUMN IF NOT EXISTS branch LowCardinality(String),
    MODIFY ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted, branch);
ALTER TABLE keyframes ADD COLUMN IF NOT EXISTS branch LowCardinality(String),
    MODIFY ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted, branch);
ALTER TABLE milestones ADD COLUMN IF NOT EXISTS branch LowCardinality(String);

{{define "state"}}cluster, api_group, kind, namespace, name, uid, resource_version, deleted,
    generation, created, deletion_timestamp, finalizers, owners, labels{{end}}

-- object_records keeps an object's highest version. Where a restore has undone that, the latest is looked up among its changes.
CREATE OR REPLACE VIEW objects AS
WITH restored_clusters AS (SELECT cluster FROM coverage_records WHERE startsWith(source, 'watch-restored-')),
    restores AS (
        SELECT cluster, uid, toNullable(max(time)) AS restored_at, argMax(source, time) AS restored_by
        FROM milestones
        WHERE cluster IN restored_clusters AND op = 'baseline' AND startsWith(source, 'watch-restored-')
        GROUP BY cluster, uid
    ),
    undone AS (
        SELECT cluster, kind, namespace, name, api_group, uid
        FROM (SELECT * FROM object_records FINAL WHERE cluster IN restored_clusters) AS highest
        JOIN restores USING (cluster, uid)
        WHERE last_seen < restored_at
    )
SELECT cluster, api_group, kind, namespace, name, uid, resource_version, generation,
    created, last_seen, deletion_timestamp, finalizers, owners, labels
FROM (
    SELECT *, if(api_group = '', kind, concat(kind, '.', api_group)) AS group_kind
    FROM (
        SELECT {{template "state"}}, last_seen
        FROM object_records FINAL
        WHERE (cluster, kind, namespace, name, api_group, uid) NOT IN undone
        UNION ALL
        SELECT {{template "state"}}, time
        FROM (
            SELECT {{template "state"}}, time, source FROM change_records WHERE (cluster, kind, namespace, name, api_group, uid) IN undone
            UNION ALL
            SELECT {{template "state"}}, time, source FROM milestones WHERE (cluster, kind, namespace, name, api_group, uid) IN undone
        ) AS sightings
        JOIN restores USING (cluster, uid)
        WHERE time >= restored_at OR source = restored_by
        ORDER BY deleted DESC, toUInt128OrZero(resource_version) DESC, time DESC
        LIMIT 1 BY cluster, uid
    ) AS latest
    LEFT JOIN restores USING (cluster, uid)
    -- What a restore brought back has its name again from then on.
    ORDER BY ifNull(toStartOfSecond(restored_at), created) DESC NULLS LAST, toUInt128OrZero(resource_version) DESC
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

ALTER TABLE objects
    MODIFY COMMENT 'The latest state of each object that is not known to be gone. An object is gone when its deletion was seen, when its name has a newer UID, or when a later complete list of its kind lacked it.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN resource_version 'Its latest version. After a restore of etcd, that need not be its highest.',
    COMMENT COLUMN generation '`metadata.generation`, or 0.',
    COMMENT COLUMN created '`metadata.creationTimestamp`.',
    COMMENT COLUMN last_seen 'When that version was last reported. An unchanged object is not reported again while it is watched.',
    COMMENT COLUMN deletion_timestamp 'Set while it is terminating.',
    COMMENT COLUMN finalizers 'Its finalizers, with a Namespace''s `spec.finalizers`.',
    COMMENT COLUMN owners 'The ownerReferences, as JSON. `relations` has them as rows.',
    COMMENT COLUMN labels '`labels[''app'']` is empty if there is no such label.';

ALTER TABLE changes
    COMMENT COLUMN resource_version 'Orders one object''s versions, as a number: `toUInt128OrZero(resource_version)`. After a restore of etcd the object has another `baseline`, and the numbers go on from that.';

-- Under an Event's UID, what another record of the same Event tells better: its latest state, or when it occurred.
CREATE TABLE IF NOT EXISTS event_repeats (
    cluster LowCardinality(String),
    scope String CODEC(ZSTD(1)),
    key String CODEC(ZSTD(1)),
    version UInt64,
    withdrawn Bool,
    digest String,
    doc String CODEC(ZSTD(3)),
    name String MATERIALIZED JSONExtractString(doc, 'name'),
    superseded Bool MATERIALIZED JSONExtractBool(doc, 'superseded'),
    times Array(Int64) MATERIALIZED JSONExtract(doc, 'times', 'Array(Int64)')
) ENGINE = {{engine "ReplacingMergeTree(version)"}}
ORDER BY (cluster, scope, key);

CREATE OR REPLACE VIEW events AS
SELECT last_time AS time, cluster, namespace, name, uid, type, reason, message, reporter, count, first_time,
    regarding_group, regarding_kind, regarding_namespace, regarding_name, regarding_uid,
    if(slack_seconds = 0, 'second', 'interval') AS precision,
    if(slack_seconds < 0, NULL, subtractSeconds(last_time, slack_seconds)) AS earliest
FROM event_records
WHERE (cluster, uid) NOT IN (SELECT cluster, key FROM event_repeats FINAL WHERE superseded AND NOT withdrawn)
ORDER BY toUInt128OrZero(resource_version) DESC, count DESC, last_time DESC
LIMIT 1 BY cluster, regarding_kind, regarding_namespace, regarding_name, uid;

ALTER TABLE events
    MODIFY COMMENT 'The latest state of each Kubernetes Event, from either Event API. One that several sources show has one row.',
    COMMENT COLUMN time 'When it last occurred.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN namespace 'The Event''s own namespace.',
    COMMENT COLUMN name 'The Event''s own name.',
    COMMENT COLUMN uid 'The Event''s own UID.',
    COMMENT COLUMN type '`Normal` or `Warning`.',
    COMMENT COLUMN reason 'What happened, in one word.',
    COMMENT COLUMN message 'What happened, in full.',
    COMMENT COLUMN reporter 'The component that reported it.',
    COMMENT COLUMN count 'How often it occurred, at least: recorders drop repeats.',
    COMMENT COLUMN first_time 'When it first occurred.',
    COMMENT COLUMN regarding_group 'The API group of the object that it hangs on.',
    COMMENT COLUMN regarding_kind 'That object''s kind. A table gives a custom resource''s kind in lower case.',
    COMMENT COLUMN regarding_namespace 'That object''s namespace.',
    COMMENT COLUMN regarding_name 'That object''s name.',
    COMMENT COLUMN regarding_uid 'That object''s UID, if the Event gives it.',
    COMMENT COLUMN precision '`second`, or `interval` for a table''s row, whose `uid` begins with `row-`.',
    COMMENT COLUMN earliest 'The earliest that `time` can have been; null if the row''s age is unknown.';

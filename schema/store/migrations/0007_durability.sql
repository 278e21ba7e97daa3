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

-- What is stored already counts as arriving now, so that an upgrade expires nothing.
INSERT INTO weeks (cluster, week, arrived_at)
SELECT cluster, week, now64(6) FROM (
    SELECT DISTINCT cluster, week FROM change_records
    UNION ALL SELECT DISTINCT cluster, toMonday(last_time) FROM event_records
    UNION ALL SELECT DISTINCT cluster, toMonday(time) FROM request_records
    UNION ALL SELECT DISTINCT cluster, toMonday(until) FROM coverage_records
);

-- The rows that a step of retention spares or removes, as hashes of their keys.
CREATE TABLE IF NOT EXISTS marks (
    purpose LowCardinality(String),
    id UInt64
) ENGINE = {{engine "MergeTree()"}}
ORDER BY (purpose, id);

CREATE OR REPLACE VIEW expired AS
SELECT cluster, toDateTime64(week, 6, 'UTC') AS since, toDateTime64(week + 7, 6, 'UTC') AS until,
    toBool(arrived_at >= expired_at) AS refilled
FROM weeks FINAL
WHERE expired_at > toDateTime64(0, 6, 'UTC');

ALTER TABLE expired
    MODIFY COMMENT 'The weeks whose changes, Events and requests have passed their retention. Their deletions and findings stay as they were.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN since 'A Monday, at midnight in UTC.',
    COMMENT COLUMN until 'The next Monday.',
    COMMENT COLUMN refilled 'Records of that week have arrived since, as from an import. They are kept for a full term.';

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
        least(ended, others_ended) > began + INTERVAL 1 MINUTE AND cluster NOT IN (SELECT cluster FROM sources WHERE startsWith(source, 'watch-clock-')) AS together
    SELECT cluster,
        multiIf(startsWith(source, 'watch-restored-'), 'restored', startsWith(source, 'watch-clock-'), 'clock-went-back',
            together AND other_cluster, 'two-clusters', together, 'two-shippers', other_cluster, 'reinstalled', '') AS problem,
        began AS first_time, if(together, least(ended, others_ended), began) AS last_time,
        transform(problem, ['restored', 'clock-went-back', 'two-clusters', 'two-shippers', 'reinstalled'], [
            'Its resourceVersions went back, as after a restore of etcd. Findings follow the restored state, but history and the view objects order versions by number, and may show an undone one as the latest.',
            'Its clock went back. Times from before and after overlap, so a duration across that moment, or of a deletion that is still open, can be wrong by the step.',
            'Two different clusters are recorded under this name, so their objects are mixed. Give each shipper a --cluster of its own.',
            'Two shippers record it. Nothing is counted twice, but secret values seem to change unless both have the same hash key. Stop one.',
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
            ' of its shipper have not reached the store. Nothing after them counts as coverage until the shipper has sent them, or every object, again.')
    FROM batch_runs FINAL
    WHERE NOT absorbed
    GROUP BY cluster, epoch
    -- Sinks work side by side, so a batch may only be late.
    HAVING max(first) > 1 AND minIf(since, first > 1) < now64(6) - INTERVAL 1 MINUTE
);

ALTER TABLE warnings
    MODIFY COMMENT 'What casts doubt on a cluster''s records, other than a plain gap.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN problem '`batches-missing`, `spool-full`, `two-shippers`, `two-clusters`, `reinstalled`, `restored`, `clock-off` or `clock-went-back`.',
    COMMENT COLUMN since 'When it began, or happened.',
    COMMENT COLUMN until 'When it was last seen to last.',
    COMMENT COLUMN message 'What it means, and what to do.';

-- A version that a restore brought back loses to the one that it undid, so its sighting is looked up apart.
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
LEFT JOIN (
    SELECT cluster, uid, toNullable(max(time)) AS seen_last, toNullable(argMax(deleted, time)) AS gone_last
    FROM milestones
    WHERE cluster IN (SELECT cluster FROM coverage_records WHERE startsWith(source, 'watch-restored-'))
    GROUP BY cluster, uid
    HAVING max(startsWith(source, 'watch-restored-'))
) AS restored USING (cluster, uid)
WHERE NOT ifNull(gone_last, deleted) AND ifNull(greatest(last_seen, ifNull(seen_last, last_seen)) >= listed_after, true);

ALTER TABLE objects
    MODIFY COMMENT 'The latest state of each object that is not known to be gone. An object is gone when its deletion was seen, when its name has a newer UID, or when a later complete list of its kind lacked it.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN resource_version 'Its newest version.',
    COMMENT COLUMN generation '`metadata.generation`, or 0.',
    COMMENT COLUMN created '`metadata.creationTimestamp`.',
    COMMENT COLUMN last_seen 'When that version was last reported. An unchanged object is not reported again while it is watched.',
    COMMENT COLUMN deletion_timestamp 'Set while it is terminating.',
    COMMENT COLUMN finalizers 'Its finalizers, with a Namespace''s `spec.finalizers`.',
    COMMENT COLUMN owners 'The ownerReferences, as JSON. `relations` has them as rows.',
    COMMENT COLUMN labels '`labels[''app'']` is empty if there is no such label.';

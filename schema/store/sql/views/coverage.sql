-- How complete the records are.

CREATE OR REPLACE VIEW coverage AS
SELECT cluster, source, since, until, watched,
    JSONExtract(unwatched, 'Map(String, String)') AS unwatched,
    clock_offset_ms / 1000 AS clock_offset_seconds, cluster_uid
FROM coverage_records FINAL;

ALTER TABLE coverage
    MODIFY COMMENT 'A row for each span in which one source missed no change to some kinds. Outside every span, a lack of changes proves nothing.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN source 'The shipper run or the file. A dump (`snapshot-`) or a table (`table-`) covers one instant, and a log (`audit-`) the kinds whose responses it has. A suffix after `~` marks records that came from a partial export.',
    COMMENT COLUMN since 'The start of the span.',
    COMMENT COLUMN until 'The end of the span.',
    COMMENT COLUMN watched 'The kinds, spelt `Pod` or `Deployment.apps`.',
    COMMENT COLUMN unwatched 'The reason for each kind that was not watched.',
    COMMENT COLUMN clock_offset_seconds 'The API server''s clock less the shipper''s. Recorded times are already on the API server''s.',
    COMMENT COLUMN cluster_uid 'The UID of `kube-system`, which a reinstall changes; empty if unknown.';

CREATE OR REPLACE VIEW clusters AS
SELECT cluster, min(since) AS covered_since, max(until) AS covered_until,
    argMax(length(watched), (until, length(watched))) AS kinds_watched,
    argMax(unwatched, (until, length(watched))) AS kinds_unwatched,
    argMax(clock_offset_seconds, until) AS clock_offset_seconds,
    argMax(cluster_uid, until) AS cluster_uid
FROM coverage
GROUP BY cluster;

ALTER TABLE clusters
    MODIFY COMMENT 'A row for each cluster that has coverage.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN covered_since 'The start of its coverage, which may have gaps.',
    COMMENT COLUMN covered_until 'The end of its coverage: the "now" at which the cluster is judged.',
    COMMENT COLUMN kinds_watched 'How many kinds its latest span watched.',
    COMMENT COLUMN kinds_unwatched 'The reason for each kind that its latest span did not watch.',
    COMMENT COLUMN clock_offset_seconds 'That of its latest span in `coverage`.',
    COMMENT COLUMN cluster_uid 'That of its latest span in `coverage`.';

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

CREATE OR REPLACE VIEW quarantine AS
SELECT received_at, subject, reason, headers, body
FROM quarantine_records FINAL;

ALTER TABLE quarantine
    MODIFY COMMENT 'Messages that the sink could not use and set aside whole.',
    COMMENT COLUMN received_at 'When the sink took the message.',
    COMMENT COLUMN subject 'Its NATS subject.',
    COMMENT COLUMN reason 'What was wrong with it.',
    COMMENT COLUMN headers 'The message''s headers, as JSON.',
    COMMENT COLUMN body 'The message. `base64Encode(body)` keeps its bytes.';

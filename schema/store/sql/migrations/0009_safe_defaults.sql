-- Failures to watch, restores of etcd, long findings and repeated Events.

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

-- Under an Event's UID, what another record of the same Event tells better: its latest state, or when it occurred.
CREATE TABLE IF NOT EXISTS event_repeats (
    {{template "document columns"}},
    name String MATERIALIZED JSONExtractString(doc, 'name'),
    superseded Bool MATERIALIZED JSONExtractBool(doc, 'superseded'),
    times Array(Int64) MATERIALIZED JSONExtract(doc, 'times', 'Array(Int64)')
) {{template "conclusion engine"}};

-- A finding's document keeps the related objects and the next steps that are too many to list with it.
ALTER TABLE finding_records MODIFY COLUMN related_uids Array(String) MATERIALIZED
    arrayMap(object -> JSONExtractString(object, 'uid'),
        arrayConcat(JSONExtractArrayRaw(doc, 'related'), JSONExtractArrayRaw(doc, 'moreRelated')));

-- A restored cluster uses its resourceVersions again. The branch keeps such a version apart from the one that was undone.
ALTER TABLE change_records ADD COLUMN IF NOT EXISTS branch LowCardinality(String),
    MODIFY ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted, branch);
ALTER TABLE keyframes ADD COLUMN IF NOT EXISTS branch LowCardinality(String),
    MODIFY ORDER BY (cluster, kind, namespace, name, api_group, uid, resource_version, deleted, branch);
ALTER TABLE milestones ADD COLUMN IF NOT EXISTS branch LowCardinality(String);

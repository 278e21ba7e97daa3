-- Views for the recipes and the report, and the comments from which the schema reference is made.
-- Replacing a view drops its comments, so a migration that does so must give them again.

CREATE OR REPLACE VIEW stalls AS
WITH JSONExtractArrayRaw(doc, 'stall', 'blockers') AS blockers,
    arrayMap(blocker -> JSONExtractInt(blocker, 'depth'), blockers) AS depths,
    arraySlice(blockers, 1, arrayFirstIndex((depth, i) -> depth != i - 1, arrayPushBack(depths, -1), range(1, length(depths) + 2)) - 1) AS branch,
    branch[-1] AS root,
    arrayLast(holders -> notEmpty(holders), arrayMap(blocker -> JSONExtractArrayRaw(blocker, 'holders'), branch)) AS nearest,
    arraySort((one, i) -> (JSONExtractString(one, 'state') IN ('alive', 'unknown'), i), nearest, arrayEnumerate(nearest))[1] AS holder
SELECT key AS id, JSONExtractString(doc, 'cause') AS cause, cluster, api_group, kind, namespace, name, uid,
    start, end, JSONExtractFloat(doc, 'durationSeconds') AS duration_seconds,
    if(end IS NULL, 'open', JSONExtractString(doc, 'stall', 'ending')) AS ending,
    JSONExtractString(root, 'object', 'cluster') AS root_cluster,
    JSONExtractString(root, 'object', 'kind') AS root_kind,
    JSONExtractString(root, 'object', 'namespace') AS root_namespace,
    JSONExtractString(root, 'object', 'name') AS root_name,
    JSONExtractString(root, 'object', 'uid') AS root_uid,
    JSONExtractString(holder, 'finalizer') AS finalizer,
    -- An agent is named with its cluster, which would make each cluster's a different controller.
    replaceRegexpOne(JSONExtractString(holder, 'name'), ' on [^ ]+$', '') AS controller,
    if(holder = '', 'unknown', JSONExtractString(holder, 'state')) AS controller_state,
    JSONExtractString(holder, 'workload', 'uid') AS controller_uid,
    arrayMap(blocker -> JSONExtractString(blocker, 'object', 'uid'), arrayPopFront(blockers)) AS blocker_uids,
    JSONExtractString(doc, 'nextSteps', 1) AS next_step
FROM finding_records FINAL
WHERE NOT withdrawn AND type = 'stall';

CREATE OR REPLACE VIEW relations AS
SELECT cluster, api_group, kind, namespace, name, uid, created, 'owner' AS relation, cluster AS parent_cluster,
    JSONExtractString(owner, 'group') AS parent_group, JSONExtractString(owner, 'kind') AS parent_kind,
    JSONExtractString(owner, 'name') AS parent_name, JSONExtractString(owner, 'uid') AS parent_uid
FROM object_records FINAL
ARRAY JOIN JSONExtractArrayRaw(owners) AS owner
UNION ALL
SELECT tie.child.cluster, tie.child.group, tie.child.kind, tie.child.namespace, tie.child.name, tie.child.uid, born.created,
    tie.relation, tie.parent.cluster, tie.parent.group, tie.parent.kind, tie.parent.name, tie.parent.uid
FROM (
    SELECT DISTINCT relation, JSONExtract(child_text, {{template "key"}}) AS child, JSONExtract(parent_text, {{template "key"}}) AS parent
    FROM (
        SELECT 'blocks' AS relation, JSONExtractRaw(step, 'blocker') AS child_text, {{template "subject"}} AS parent_text
        FROM deletion_records FINAL
        ARRAY JOIN JSONExtractArrayRaw(doc, 'phases') AS step
        WHERE NOT withdrawn AND JSONHas(step, 'blocker')
        UNION ALL
        -- A race names its owner first.
        SELECT 'race', {{template "subject"}}, JSONExtractRaw(doc, 'related', 1)
        FROM finding_records FINAL
        WHERE NOT withdrawn AND type = 'race' AND JSONExtractString(doc, 'cause') != 'recreate-loop'
    )
) AS tie
LEFT JOIN (SELECT cluster, uid, max(created) AS created FROM object_records GROUP BY cluster, uid) AS born
    ON born.cluster = tie.child.cluster AND born.uid = tie.child.uid;

{{- define "key"}}'Tuple(cluster String, group String, kind String, namespace String, name String, uid String)'{{end}}
{{- define "subject"}}JSONMergePatch(JSONExtractRaw(doc, 'subject'), toJSONString(map('cluster', cluster))){{end}}

-- The weeks whose scheduled report has been written or posted.
CREATE TABLE IF NOT EXISTS report_deliveries (
    target LowCardinality(String),
    week String,
    delivered_at DateTime('UTC') DEFAULT now()
) ENGINE = {{engine "ReplacingMergeTree()"}}
ORDER BY (target, week);

ALTER TABLE changes
    MODIFY COMMENT 'A row for each version of each object, Events excluded. Of several sightings of a version, the most precise stands.',
    COMMENT COLUMN time 'When the version was written; see `precision`.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN op '`create`, `update`, `delete`, or `baseline` for an object that was there when recording began, or for its first dump.',
    COMMENT COLUMN actor 'The field manager that wrote it. For a deletion or the removal of a finalizer, which a watch never attributes, the user in an audit log. Empty if unknown.',
    COMMENT COLUMN paths 'The changed fields, with list items by their key: `status.conditions[type=Ready].status`.',
    COMMENT COLUMN actor_source '`managedFields`, `audit` or `unknown`.',
    COMMENT COLUMN class '`spec`, `status`, `metadata`, `order-only` or `timestamp-only`; empty with no earlier version to compare.',
    COMMENT COLUMN precision '`exact`: received on an unbroken watch, or logged by the API server. `second`: taken from the object''s own timestamps. `interval`: between `earliest` and `time`.',
    COMMENT COLUMN earliest 'The start of an interval, if known.',
    COMMENT COLUMN resource_version 'Orders one object''s versions, as a number: `toUInt128OrZero(resource_version)`.',
    COMMENT COLUMN generation '`metadata.generation`, or 0.',
    COMMENT COLUMN deletion_timestamp '`metadata.deletionTimestamp`, which includes the grace period.',
    COMMENT COLUMN finalizers 'The version''s finalizers, with a Namespace''s `spec.finalizers`.',
    COMMENT COLUMN finalizers_added 'Those that the version before lacked.',
    COMMENT COLUMN finalizers_removed 'Those that only the version before had.',
    COMMENT COLUMN owners 'The ownerReferences, as a JSON array of `{group, kind, name, uid, blockOwnerDeletion}`.',
    COMMENT COLUMN labels '`labels[''app'']` is empty if there is no such label.',
    COMMENT COLUMN content_hash 'Equal for versions that differ only in timestamps, list order or bookkeeping.',
    COMMENT COLUMN patch 'An RFC 6902 patch from the version before; empty if the version was sent whole. `fleetline history` shows either sort.';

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

ALTER TABLE events
    MODIFY COMMENT 'The latest state of each Kubernetes Event, from either Event API.',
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

ALTER TABLE requests
    MODIFY COMMENT 'A row for each write in an audit log, accepted or not.',
    COMMENT COLUMN time 'When the response was complete.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN id 'The audit ID.',
    COMMENT COLUMN verb '`create`, `update`, `patch`, `delete` or `deletecollection`.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN resource 'The resource that was addressed: `deployments`.',
    COMMENT COLUMN subresource 'Such as `status`; else empty.',
    COMMENT COLUMN kind 'Guessed from `resource` where no body gives it.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The object''s name. A collection has none.',
    COMMENT COLUMN uid 'The object''s UID, as far as the entry shows it.',
    COMMENT COLUMN user 'Whose rights applied.',
    COMMENT COLUMN impersonator 'Who acted as that user, if anyone did.',
    COMMENT COLUMN user_agent 'The client''s own name for itself.',
    COMMENT COLUMN source_ip 'The client''s address.',
    COMMENT COLUMN code 'The HTTP status.',
    COMMENT COLUMN effect '`failed`, `dry-run`, `none` (it changed nothing), `created`, `updated`, `marked` (it began a deletion that was held), `deleted` or `unknown`.',
    COMMENT COLUMN message 'Why it failed, redacted.',
    COMMENT COLUMN resource_version 'The version in the response, which joins with `changes`.',
    COMMENT COLUMN received 'When the request arrived.',
    COMMENT COLUMN level '`Metadata`, `Request` or `RequestResponse`.';

ALTER TABLE deletions
    MODIFY COMMENT 'A row for each deleted or deleting object, however quick. Where an end is uncertain, a duration is the least that it can be.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN state '`open` or `gone`.',
    COMMENT COLUMN start 'When the deletion was asked for.',
    COMMENT COLUMN end 'When the object went; null while open.',
    COMMENT COLUMN duration_seconds 'While open, up to the last instant at which it was known to be.',
    COMMENT COLUMN precision 'The coarser of its start''s and its end''s; as in `changes`.',
    COMMENT COLUMN grace_seconds 'The grace period.',
    COMMENT COLUMN finalizers 'The finalizers that held it.',
    COMMENT COLUMN stalled 'Whether it took longer than it should.',
    COMMENT COLUMN forced 'Whether a controller gave up on its clean-up.',
    COMMENT COLUMN finding_id 'The stall that it is, or is part of; else empty.',
    COMMENT COLUMN deleted_by 'The user who asked; empty unless an audit log shows it.';

ALTER TABLE deletion_phases
    MODIFY COMMENT 'The stretches of each deletion, which follow each other and add up to its duration.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN position 'The phase''s place in the deletion, from 1.',
    COMMENT COLUMN phase '`grace`; `termination` (a Pod''s node has yet to confirm); `namespace-content`; `instances` (of a CRD); `dependents`; `finalizers`; or `removal` (nothing recorded held it).',
    COMMENT COLUMN start 'When the phase began.',
    COMMENT COLUMN duration_seconds 'How long it lasted.',
    COMMENT COLUMN waiting_for 'What it waited for, in words.',
    COMMENT COLUMN finalizers 'The finalizers that it waited for.',
    COMMENT COLUMN blocker_uid 'The terminating object that it waited for, if any, which may be on another cluster. Of several, the one that went last.';

ALTER TABLE finalizer_waits
    MODIFY COMMENT 'A row for each finalizer of each deletion. Finalizers hold at the same time, so `held_seconds` does not add up to the duration.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN start 'When the deletion was asked for.',
    COMMENT COLUMN finalizer 'The finalizer.',
    COMMENT COLUMN added_by 'The field manager that added it; empty if unknown.',
    COMMENT COLUMN held_seconds 'How long it stayed after the request.',
    COMMENT COLUMN alone_seconds 'How long it was seen to be the only finalizer, outside any grace period.',
    COMMENT COLUMN released 'Whether it has been removed.',
    COMMENT COLUMN removed_by 'The user who removed it; empty unless an audit log shows it.';

ALTER TABLE recreations
    MODIFY COMMENT 'A row for each new UID under an old name, whether or not it is a race.',
    COMMENT COLUMN time 'When the new object was created.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'The new object.',
    COMMENT COLUMN previous_uid 'The object that had the name before.',
    COMMENT COLUMN gap_seconds 'How long the name was free; null if either end was not seen.',
    COMMENT COLUMN precision 'The coarser of the deletion''s and the creation''s; as in `changes`.',
    COMMENT COLUMN actor 'The field manager that created it; empty if unknown.',
    COMMENT COLUMN finding_id 'The race that it is part of; else empty.';

ALTER TABLE update_rates
    MODIFY COMMENT 'Updates for each object, actor and minute. Those dated only to an interval are left out, since a backlog would look like a burst.',
    COMMENT COLUMN minute 'The start of the minute.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN actor 'The field manager that wrote them; empty if unknown.',
    COMMENT COLUMN updates 'All its updates in that minute.',
    COMMENT COLUMN meaningless 'Those that changed only timestamps or list order.';

ALTER TABLE findings
    MODIFY COMMENT 'What `fleetline findings` lists. That command''s `-o json` also gives the evidence.',
    COMMENT COLUMN id 'Stays the same when the cause or the end changes.',
    COMMENT COLUMN type '`stall`, `race`, `hotloop`, `silence`, `drift` or `prune`.',
    COMMENT COLUMN cause 'Why, such as `finalizer-pending` or `timestamp-only`.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'The subject, which the columns before name.',
    COMMENT COLUMN start 'When it began.',
    COMMENT COLUMN end 'Null while it lasts.',
    COMMENT COLUMN duration_seconds 'While it lasts, up to the last instant at which it was known to.',
    COMMENT COLUMN summary 'What happened, in words.',
    COMMENT COLUMN confidence '`observed` or `inferred`.',
    COMMENT COLUMN actors 'The field managers involved, and then the users in an audit log.',
    COMMENT COLUMN related_uids 'The other objects that it rests on.',
    COMMENT COLUMN next_steps 'What to do about it.';

ALTER TABLE clusters
    MODIFY COMMENT 'A row for each cluster that has coverage.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN covered_since 'The start of its coverage, which may have gaps.',
    COMMENT COLUMN covered_until 'The end of its coverage: the "now" at which the cluster is judged.',
    COMMENT COLUMN kinds_watched 'How many kinds its latest span watched.',
    COMMENT COLUMN kinds_unwatched 'The reason for each kind that its latest span did not watch.',
    COMMENT COLUMN clock_offset_seconds 'That of its latest span in `coverage`.',
    COMMENT COLUMN cluster_uid 'That of its latest span in `coverage`.';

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

ALTER TABLE quarantine
    MODIFY COMMENT 'Messages that the sink could not use and set aside whole.',
    COMMENT COLUMN received_at 'When the sink took the message.',
    COMMENT COLUMN subject 'Its NATS subject.',
    COMMENT COLUMN reason 'What was wrong with it.',
    COMMENT COLUMN headers 'The message''s headers, as JSON.',
    COMMENT COLUMN body 'The message. `base64Encode(body)` keeps its bytes.';

ALTER TABLE stalls
    MODIFY COMMENT 'A row for each finding of type `stall`, with its root blocker: the last object on the main branch of its blocker tree. A stall is one incident, however many objects waited in it, so durations can be added up.',
    COMMENT COLUMN id 'The finding''s ID.',
    COMMENT COLUMN cause 'Why, such as `controller-gone`.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'The object that was asked to go, which the columns before name.',
    COMMENT COLUMN start 'When the deletion was asked for.',
    COMMENT COLUMN end 'When the object went; null while it is open.',
    COMMENT COLUMN duration_seconds 'While open, up to the last instant at which it was known to be.',
    COMMENT COLUMN ending '`open`, `clean`, `forced` (a controller gave up), `by-hand` (someone removed a finalizer) or `unknown`.',
    COMMENT COLUMN root_cluster 'The root blocker''s cluster.',
    COMMENT COLUMN root_kind 'Its kind.',
    COMMENT COLUMN root_namespace 'Its namespace.',
    COMMENT COLUMN root_name 'Its name.',
    COMMENT COLUMN root_uid 'Its UID, which is the subject''s if that waited for no other object.',
    COMMENT COLUMN finalizer 'The finalizer that held the root blocker, or else the nearest object above it. Of several, one whose controller is in trouble comes first. Empty if none did.',
    COMMENT COLUMN controller 'Who must remove that finalizer; empty if unknown.',
    COMMENT COLUMN controller_state '`alive`, `gone`, `silent`, `unreachable` or `unknown`.',
    COMMENT COLUMN controller_uid 'The UID of the controller''s workload; empty if it was not found.',
    COMMENT COLUMN blocker_uids 'The other objects in the blocker tree, up to 29.',
    COMMENT COLUMN next_step 'The first thing to do about it.';

ALTER TABLE relations
    MODIFY COMMENT 'A row for each tie between an object and a parent, deleted objects included. The catalogue''s relations appear only where a deletion or a race turned on them.',
    COMMENT COLUMN cluster 'The cluster''s name in Fleetline.',
    COMMENT COLUMN api_group 'The API group; empty for core kinds.',
    COMMENT COLUMN kind 'The kind, as in the object: `Deployment`.',
    COMMENT COLUMN namespace 'Empty for a cluster-scoped object.',
    COMMENT COLUMN name 'The name, which several objects may have had in turn.',
    COMMENT COLUMN uid 'One object. It begins with `derived-` if the input had none, or only Events or requests tell of the object.',
    COMMENT COLUMN created 'The object''s `metadata.creationTimestamp`; null if no version of it is recorded.',
    COMMENT COLUMN relation '`owner`: the parent is in the ownerReferences of the object''s latest version. `blocks`: the parent''s deletion waited for the object. `race`: the object was created for the parent while or after that was deleted.',
    COMMENT COLUMN parent_cluster 'The parent''s cluster, which for `blocks` may be another.',
    COMMENT COLUMN parent_group 'The parent''s API group.',
    COMMENT COLUMN parent_kind 'The parent''s kind.',
    COMMENT COLUMN parent_name 'The parent''s name.',
    COMMENT COLUMN parent_uid 'The parent''s UID.';

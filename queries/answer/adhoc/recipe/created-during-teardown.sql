-- What was created after its owner began deleting, and whether it still exists
SELECT DISTINCT created, r.cluster AS cluster, r.kind AS kind, r.namespace AS namespace, r.name AS name,
    parent_kind AS owner_kind, parent_name AS owner_name, d.start AS owner_deleting_since,
    toBool((r.cluster, r.uid) IN (SELECT cluster, uid FROM objects)) AS still_exists
FROM relations AS r
JOIN deletions AS d ON d.cluster = r.parent_cluster AND d.uid = r.parent_uid
-- A creation time has whole seconds, so within the deletion's first second only a race shows the order.
WHERE relation = 'race' OR (relation = 'owner' AND created > d.start)
ORDER BY still_exists DESC, created DESC, name

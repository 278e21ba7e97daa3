-- Argo CD Applications that stalled because their cluster's Secret went first
WITH secrets AS (
    SELECT cluster, uid AS secret_uid, name AS cluster_secret, time AS secret_gone FROM changes
    WHERE kind = 'Secret' AND op = 'delete' AND labels['argocd.argoproj.io/secret-type'] = 'cluster'),
causes AS (
    SELECT id, cluster_secret, secret_gone
    FROM (SELECT id, cluster, arrayJoin(related_uids) AS secret_uid FROM findings WHERE cause = 'dependency-removed') AS stalled
    JOIN secrets USING (cluster, secret_uid))
SELECT cluster, namespace, name, state, start, duration_seconds, cluster_secret, secret_gone
FROM deletions JOIN causes ON id = finding_id
WHERE kind = 'Application' AND api_group = 'argoproj.io'
ORDER BY start, name

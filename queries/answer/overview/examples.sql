SELECT cluster, api_group, kind, namespace, name, uid, key, start, JSONExtractFloat(doc, 'durationSeconds') AS seconds,
    JSONExtractString(doc, 'confidence'), JSONExtractString(doc, 'summary')
FROM finding_records FINAL
WHERE (cluster, scope, key) IN {findings:Array(Tuple(String, String, String))} AND NOT withdrawn
ORDER BY seconds DESC, key

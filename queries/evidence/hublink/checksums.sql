SELECT cluster, api_group, kind, namespace, name, uid, count(), sumWithOverflow(rank + content_hash) {{template "versions.sql"}}
GROUP BY ALL

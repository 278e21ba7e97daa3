SELECT cluster, scope, key, version, withdrawn, digest, {{if .}}start, toBool(end IS NOT NULL){{else}}toDateTime64(0, 6), false{{end}}
FROM {table:Identifier} FINAL
WHERE (cluster, scope) IN (
        SELECT base64Decode(pair[1]), pair[2] FROM (SELECT splitByChar(' ', arrayJoin(splitByChar(',', {scopes:String}))) AS pair))
    AND key >= {from:String} AND ({to:String} = '' OR key < {to:String})

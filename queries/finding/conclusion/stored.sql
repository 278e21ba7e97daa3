FROM {table:Identifier} FINAL
WHERE (cluster, scope) IN (
        SELECT base64Decode(pair[1]), pair[2] FROM (SELECT splitByChar(' ', arrayJoin(splitByChar(',', {scopes:String}))) AS pair))
    AND key >= {from:String} AND ({to:String} = '' OR key < {to:String})

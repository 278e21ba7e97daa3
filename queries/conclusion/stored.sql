FROM {table:Identifier} FINAL
WHERE (cluster, scope) IN {scopes:Array(Tuple(String, String))}
    AND key >= {from:String} AND ({to:String} = '' OR key < {to:String})

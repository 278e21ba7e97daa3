cluster = {own:String} AND (scope = {scope:String} OR has({uids:Array(String)}, uid)
    OR type = 'hotloop' AND (lower(kind), api_group, namespace, name) = (lower({kind:String}), {group:String}, {namespace:String}, {name:String}))
OR hasAny(related_uids, {uids:Array(String)}) AND arrayExists(
    object -> JSONExtractString(object, 'cluster') = {own:String} AND has({uids:Array(String)}, JSONExtractString(object, 'uid')),
    arrayConcat(JSONExtractArrayRaw(doc, 'related'), JSONExtractArrayRaw(doc, 'moreRelated')))

cluster = {cluster:String}
AND ({namespace:String} = '' OR namespace = {namespace:String} OR (kind, name) = ('Namespace', {namespace:String}))
AND ({kind:String} = '' OR lower(kind) = lower({kind:String}))
AND ({name:String} = '' OR positionCaseInsensitiveUTF8(name, {name:String}) > 0)

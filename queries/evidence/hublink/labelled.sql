-- Those of some names that ever had a label.
SELECT DISTINCT cluster, api_group, kind, namespace, name, '' AS any_uid
FROM milestones
WHERE (cluster, kind, namespace, name, api_group) IN {names:Array(Tuple(String, String, String, String, String))}
    AND labels[{label:String}] = {value:String}

-- A source that missed a deletion reports it later, under the last version that it knew.
SELECT {{changeColumns}} FROM change_records FINAL
WHERE cluster = {cluster:String} AND kind = {kind:String} AND namespace = {namespace:String}
    AND name = {name:String} AND api_group = {group:String} AND uid = {uid:String} AND deleted

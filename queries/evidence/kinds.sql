SELECT DISTINCT toString(kind) FROM milestones WHERE cluster = {cluster:String}
UNION ALL
SELECT DISTINCT toString(kind) FROM mentions WHERE cluster = {cluster:String}

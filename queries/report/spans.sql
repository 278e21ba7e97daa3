SELECT cluster, since, until FROM coverage WHERE since < fromUnixTimestamp64Micro({until:Int64})

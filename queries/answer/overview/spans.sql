SELECT cluster, argMax(source, until), arraySort(groupArray(since)), arraySort((end, start) -> start, groupArray(until), groupArray(since))
FROM coverage_records FINAL
GROUP BY cluster

SELECT type, cause, countIf(end IS NULL) FROM findings GROUP BY type, cause

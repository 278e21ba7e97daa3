-- A finding's document keeps the related objects and the next steps that are too many to list with it.
ALTER TABLE finding_records MODIFY COLUMN related_uids Array(String) MATERIALIZED
    arrayMap(object -> JSONExtractString(object, 'uid'),
        arrayConcat(JSONExtractArrayRaw(doc, 'related'), JSONExtractArrayRaw(doc, 'moreRelated')));

CREATE OR REPLACE VIEW next_steps AS
WITH extractGroups(step, '(?s)^(.*?:) ((?:kubectl|fleetline) .*)$') AS parts
SELECT finding_id, position, if(empty(parts), step, parts[1]) AS advice, parts[2] AS command
FROM (
    WITH JSONExtract(doc, 'nextSteps', 'Array(String)') AS listed, JSONExtract(doc, 'moreSteps', 'Array(String)') AS more
    SELECT key AS finding_id, if(empty(more), listed, arrayConcat(arrayPopBack(listed), more)) AS steps
    FROM finding_records FINAL
    WHERE NOT withdrawn
)
ARRAY JOIN steps AS step, arrayEnumerate(steps) AS position;

ALTER TABLE next_steps
    MODIFY COMMENT 'A row for each next step of each finding. A finding itself lists at most 20.',
    COMMENT COLUMN finding_id 'The finding''s ID.',
    COMMENT COLUMN position 'The step''s place, from 1. The safest come first.',
    COMMENT COLUMN advice 'What to do, in words.',
    COMMENT COLUMN command 'The command that does it; else empty. Put your own context in place of the one that a `kubectl` command names.';

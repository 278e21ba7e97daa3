-- Parsing runs nothing and rejects a second statement. The formatted text is
-- what will be run, so it is parsed in its turn.
SELECT formatQuery({sql:String}) AS formatted, formatQuery(formatted)

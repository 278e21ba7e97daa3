-- A field that could be a regular writer's. Of a kind that has only heartbeats, that is one whose manager is catalogued.
(time_only OR has({paths:Array(String)}, path)) AND (NOT has({heartbeats:Array(String)}, kind) OR match(actor, {managers:String}))

package adhoc

import (
	"regexp"
	"strings"
)

// allowedNodes are the parts of a plain SELECT. Each shows all its expressions as children.
var allowedNodes = strings.Fields(`
	SelectWithUnionQuery SelectIntersectExceptQuery SelectQuery Subquery WithElement
	ExpressionList Function Identifier Literal
	Asterisk QualifiedAsterisk ColumnsRegexpMatcher ColumnsListMatcher QualifiedColumnsRegexpMatcher QualifiedColumnsListMatcher
	ColumnsTransformerList ColumnsExceptTransformer ColumnsReplaceTransformer ColumnsReplaceTransformer::Replacement
	TablesInSelectQuery TablesInSelectQueryElement TableExpression TableIdentifier TableJoin ArrayJoin
	OrderByElement InterpolateElement WindowDefinition WindowListElement`)

// generators are the table functions that make rows out of their arguments alone.
var generators = strings.Fields(`numbers numbers_mt generate_series generateseries primes values sqlstandardvalues`)

// reachingFunctions read files, servers, models or other tables, keep state, or evaluate text as SQL.
var reachingFunctions = anyOf(`
	file catboostEvaluate naiveBayes\w+ lemmatize synonyms
	ai(Classify|Embed|Extract|Generate|Translate)\w*
	dict(Get\w*|Has|IsIn) region(To\w+|In|Hierarchy) joinGet(OrNull)? hasColumnInTable generateSerialID
	addressTo\w+ demangle logTrace mergeTreePartInfo isMergeTreePartCoveredBy
	get(Setting|SettingOrDefault|ServerSetting|MergeTreeSetting|ServerPort|Macro|ClientHTTPHeader|MaxTableNameLengthForDatabase)
	globalVariable filesystem(Available|Capacity|Unreserved)
	structureTo\w+Schema formatRow(NoNewline)? fuzzQuery __\w+`)

// serverFunctions describe the server. They take no arguments, so their names are harmless as aliases.
var serverFunctions = anyOf(`
	hostName fullHostName FQDN displayName tcpPort serverUUID buildId getOSKernelVersion showCertificate tid
	uptime zookeeperSessionUptime transaction(ID|LatestSnapshot|OldestSnapshot) (current|default|enabled)(Roles|Profiles)`)

// columnExpression finds the parts of a column list, given as text, that the engine would evaluate.
var columnExpression = regexp.MustCompile(`(?i)default|materialized|alias|ephemeral|ttl|codec|statistics|settings`)

func anyOf(patterns string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(` + strings.Join(strings.Fields(patterns), "|") + `)$`)
}

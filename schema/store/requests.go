package store

import (
	"context"
	"encoding/json"

	"github.com/fleetline/fleetline/schema/record"
)

// RequestColumns is the column list of request_records, in the order that EachRequest reads.
const RequestColumns = `cluster, api_group, kind, namespace, name, uid, id, resource, subresource, verb, level, received, time,
	user, impersonator, user_agent, source_ip, code, message, effect, base_version, resource_version, query, members`

func requestRow(cluster string, r *record.Request) []any {
	var members []byte
	if len(r.Members) > 0 {
		members, _ = json.Marshal(r.Members) // Strings and numbers always marshal.
	}
	return []any{
		cluster, r.Group, r.Kind, r.Namespace, r.Name, r.UID, r.ID, r.Resource, r.Subresource, r.Verb, r.Level, r.Received, r.Time,
		r.User, r.Impersonator, r.UserAgent, r.SourceIP, r.Code, r.Message, string(r.Effect), r.BaseVersion,
		r.ResourceVersion, r.Query, string(members),
	}
}

// EachRequest runs a query that selects RequestColumns. from is its text after those.
func (s *Store) EachRequest(ctx context.Context, from string, params Params, visit func(cluster string, request record.Request)) error {
	var r record.Request
	var cluster string
	columns := []any{&cluster, &r.Group, &r.Kind, &r.Namespace, &r.Name, &r.UID, &r.ID, &r.Resource,
		&r.Subresource, &r.Verb, &r.Level, &r.Received, &r.Time,
		&r.User, &r.Impersonator, &r.UserAgent, &r.SourceIP, &r.Code, &r.Message, (*string)(&r.Effect),
		&r.BaseVersion, &r.ResourceVersion, &r.Query, JSON(&r.Members)}
	return s.Scan(ctx, "SELECT "+RequestColumns+"\n"+from, params, columns, func() { visit(cluster, r) })
}

package api

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fleetline/fleetline/queries/coverage"
	"github.com/fleetline/fleetline/queries/evidence/lookup"
	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/queries/finding/conclusion"
	"github.com/fleetline/fleetline/queries/finding/wording"
)

// params reads a query string, and keeps its first fault for check.
type params struct {
	unread url.Values
	known  []string
	fault  *Error
}

func paramsOf(request *http.Request) *params {
	values, err := url.ParseQuery(request.URL.RawQuery)
	p := &params{unread: values}
	if err != nil {
		p.refuse("the query string is malformed: %s", err)
	}
	return p
}

func (p *params) refuse(format string, args ...any) {
	p.fault = cmp.Or(p.fault, newError(CodeBadRequest, format, args...))
}

// check also refuses what nothing read, since a mistyped filter would pass for an answer.
func (p *params) check() error {
	for _, name := range slices.Sorted(maps.Keys(p.unread)) {
		p.refuse("there is no parameter %q; this path takes %s", name, cmp.Or(strings.Join(p.known, ", "), "none"))
	}
	if p.fault != nil {
		return p.fault
	}
	return nil
}

func (p *params) text(name string) string {
	if len(p.unread[name]) > 1 {
		p.refuse("%s is given more than once", name)
	}
	return cmp.Or(p.list(name)...)
}

// list reads a parameter that may be repeated.
func (p *params) list(name string) []string {
	values := p.unread[name]
	p.known = append(p.known, name)
	p.unread.Del(name)
	return values
}

func (p *params) required(name string) string {
	value := p.text(name)
	if strings.TrimSpace(value) == "" {
		p.refuse("%s is missing", name)
	}
	return value
}

func (p *params) flag(name string) bool {
	text := p.text(name)
	value, err := strconv.ParseBool(cmp.Or(text, "false"))
	if err != nil {
		p.refuse("%s is %q; give true or false", name, text)
	}
	return value
}

// choice is empty if it is not given.
func (p *params) choice(name string, allowed []string) string {
	value := p.text(name)
	if value != "" && !slices.Contains(allowed, value) {
		p.refuse("%s is %q; choose one of %s", name, value, strings.Join(allowed, ", "))
	}
	return value
}

func (p *params) findingType() string { return p.choice("type", finding.Types) }

func (p *params) time(name string) time.Time {
	text := p.text(name)
	if text == "" {
		return time.Time{}
	}
	t, err := wording.ParseTime(text, time.Now())
	if err != nil {
		p.refuse("%s is %q; %s", name, text, err)
	}
	return t
}

func (p *params) timeRange() (since, until time.Time) {
	since, until = p.time("since"), p.time("until")
	if !until.IsZero() && since.After(until) {
		p.refuse("since is later than until")
	}
	return since, until
}

func (p *params) window() (window coverage.Interval) {
	window.Since, window.Until = p.timeRange()
	return window
}

// limit is 0 if it is not given.
func (p *params) limit() int {
	text := p.text("limit")
	limit, err := strconv.Atoi(text)
	if text != "" && (err != nil || limit < 1 || limit > conclusion.MaxLimit) {
		p.refuse("limit is %q; give a number from 1 to %d", text, conclusion.MaxLimit)
	}
	return limit
}

func (p *params) filter() conclusion.Filter {
	filter := conclusion.Filter{Cluster: p.text("cluster"), Limit: p.limit(), Cursor: p.text("cursor")}
	filter.Since, filter.Until = p.timeRange()
	return filter
}

func (p *params) object() lookup.Request {
	return lookup.Request{Name: p.text("name"), Namespace: p.text("namespace"), Cluster: p.text("cluster")}
}

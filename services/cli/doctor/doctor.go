// Package doctor checks what Fleetline depends on, and says how to mend it. It publishes, migrates and stores nothing.
package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/fleetline/fleetline/ingest/live"
	"github.com/fleetline/fleetline/ingest/stream"
	"github.com/fleetline/fleetline/services/cli/access"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/shipper"
)

// The statuses of a Result. Only Fail keeps Fleetline from its work.
const (
	OK      = "ok"
	Warn    = "warn"
	Fail    = "fail"
	Skipped = "skipped"
)

const (
	checkTimeout = time.Minute
	// Times within the fleet are compared to about a second, and HTTP tells the time only in whole ones.
	clockTolerance = 2 * time.Second
)

// Config names what is to be checked. What it leaves empty is skipped.
type Config struct {
	shipper.Selection
	// WantsCluster makes it a failure to have no kubeconfig.
	WantsCluster bool
	// As is a user to impersonate.
	As    string
	Rules live.Rules

	NATS                     string
	NATSAccess               stream.Access
	ClickHouse, Data, Server string
	SignIn                   access.SignIn
}

// Result is one check of one subject.
type Result struct {
	Subject string `json:"subject"`
	Check   string `json:"check"`
	Status  string `json:"status"`
	Finding string `json:"finding"`
	Fix     string `json:"fix,omitempty"`
}

// Examine goes on after a failure, so that one run shows all that is wrong.
func Examine(ctx context.Context, config Config) []Result {
	var results []Result
	examine := func(subject string, check func(context.Context, notes)) {
		ctx, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		check(ctx, notes{subject, &results})
	}
	clusters, err := config.Load()
	switch n := (notes{"kubeconfig", &results}); {
	case err != nil && config.WantsCluster:
		n.failure("file", err)
	case err != nil:
		n.add("file", Skipped, "there is none to use", "")
	}
	for _, cluster := range clusters {
		examine("cluster "+cluster.Name, func(ctx context.Context, n notes) { config.checkCluster(ctx, n, cluster) })
	}
	examine("nats", func(ctx context.Context, n notes) { config.checkNATS(ctx, n, clusters) })
	if config.ClickHouse != "" {
		examine("clickhouse", config.checkClickHouse)
	} else if config.Server == "" {
		examine("data folder", config.checkFolder)
	}
	if config.Server != "" {
		examine("server", config.checkServer)
	}
	return results
}

// notes collects the results of one subject.
type notes struct {
	subject string
	results *[]Result
}

func (n notes) add(check, status, finding, fix string) {
	*n.results = append(*n.results, Result{n.subject, check, status, command.WithoutPasswords(finding), command.WithoutPasswords(fix)})
}

func (n notes) ok(check, format string, args ...any) {
	n.add(check, OK, fmt.Sprintf(format, args...), "")
}

// failure relies on Fleetline's errors, which end in a semicolon and what to do.
func (n notes) failure(check string, err error) {
	finding, fix := err.Error(), ""
	if at := strings.LastIndex(finding, "; "); at >= 0 {
		finding, fix = finding[:at], finding[at+2:]
	}
	n.add(check, Fail, finding, fix)
}

// clock takes the other's clock less ours.
func (n notes) clock(offset time.Duration) {
	if offset.Abs() <= clockTolerance {
		n.ok("clock", "within %s of this machine's", clockTolerance)
		return
	}
	direction := "ahead of"
	if offset < 0 {
		direction = "behind"
	}
	n.add("clock", Warn, fmt.Sprintf("%s %s this machine's", offset.Abs().Round(time.Second), direction),
		"run NTP on both; where clocks differ, Fleetline cannot say which of two clusters acted first")
}

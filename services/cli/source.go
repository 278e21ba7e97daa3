package cli

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fleetline/fleetline/queries/finding/wording"
	"github.com/fleetline/fleetline/services/cli/access"
	"github.com/fleetline/fleetline/services/cli/client"
	"github.com/fleetline/fleetline/services/internal/command"
	"github.com/fleetline/fleetline/services/internal/folder"
	"github.com/fleetline/fleetline/services/internal/hint"
	"github.com/fleetline/fleetline/services/internal/natsflags"
	"github.com/fleetline/fleetline/services/internal/timeflag"
	"github.com/fleetline/fleetline/services/server/api"
)

// source says where a one-shot command's data is.
type source struct {
	access.Config
	nats       string
	catalogues []string
}

func (s *source) add(flags *pflag.FlagSet) {
	folder.AddFlag(flags, &s.Data)
	flags.StringVar(&s.Server, "server", "", "use the running Fleetline at this `URL` instead of the data folder")
	flags.StringVar(&s.ClickHouse, "clickhouse", "", "use the ClickHouse server with this `DSN` instead of the data folder")
	// A reader takes it too, so that a script can give every command the same flags.
	flags.StringVar(&s.nats, "nats", "", "publish an import to the NATS server at this `URL`; commands that only read ignore it")
	natsflags.Add(flags, &s.NATS)
	s.SignIn.Add(flags)
	addCatalogueFlag(flags, &s.catalogues)
}

// settle lets a flag override FLEETLINE_SERVER, which otherwise comes first.
func (s *source) settle(cmd *cobra.Command) (err error) {
	given := cmd.Flags().Changed
	if given("server") && given("clickhouse") {
		return command.Usagef("--server and --clickhouse both say where the data is; give only one")
	}
	if !given("server") && (given("data") || given("clickhouse")) {
		s.Server = ""
	}
	s.Command, s.Log = cmd.Name(), *zerolog.Ctx(cmd.Context())
	// FLEETLINE_CATALOGUE may be set for a service and its clients alike.
	s.MustAnalyse = given("catalogue")
	switch elsewhere := s.Server != "" || s.ClickHouse != "" || s.nats != ""; {
	case elsewhere && s.MustAnalyse:
		return command.Usagef("--catalogue belongs to the process that analyses; give it to `fleetline serve` or `fleetline up`")
	case !elsewhere && s.catalogues != nil:
		s.Catalogues, err = readCatalogues(s.catalogues)
	}
	return err
}

// ask gives question a client for as long as it runs.
func (s *source) ask(cmd *cobra.Command, question func(*client.Client) error) error {
	if err := s.settle(cmd); err != nil {
		return err
	}
	c, done, err := access.Open(cmd.Context(), s.Config)
	if err != nil {
		return err
	}
	defer done()
	return s.explain(question(c))
}

// explain gives a failure its exit status, and has the commands in it ask the same store.
func (s *source) explain(err error) error {
	if refusal, is := unrecorded(err); is {
		err = command.CannotTell(refusal.Message)
	}
	if err == nil {
		return nil
	}
	err = reworded{err, s.hint().Message(err.Error())}
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.CodeBadRequest {
		return command.Usagef("%w", err)
	}
	return err
}

type reworded struct {
	error
	text string
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.error }

// hint names the store to a command that is pasted elsewhere. It holds no password or token.
func (s *source) hint() hint.Source {
	switch {
	case s.Server != "":
		source := hint.Server(s.Server)
		for _, file := range [][2]string{{"--token-file", s.SignIn.TokenFile}, {"--server-ca", s.SignIn.CA}} {
			if file[1] != "" {
				source += hint.Source(" " + wording.Command(file[0], absolute(file[1])))
			}
		}
		return source
	case s.ClickHouse != "":
		return hint.ClickHouse
	case s.Data != "":
		return hint.Data(absolute(s.Data))
	}
	return ""
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // It is empty if there is no working folder.
	return cmp.Or(whole, path)
}

// timeRange is --since and --until.
type timeRange struct{ since, until timeflag.Flag }

func (r *timeRange) add(flags *pflag.FlagSet) {
	flags.Var(&r.since, "since", "start at this time: "+wording.TimeForms)
	flags.Var(&r.until, "until", "end at this time, written like --since")
}

func (r *timeRange) check() error {
	if !r.until.IsZero() && r.since.After(r.until.Time) {
		return command.Usagef("--since (%s) is later than --until (%s)", &r.since, &r.until)
	}
	return nil
}

// parameters is a query string in the making. Empty values are left out.
type parameters map[string]string

func (p parameters) with(r timeRange) parameters {
	p["since"], p["until"] = r.since.String(), r.until.String()
	return p
}

func (p parameters) values() url.Values {
	values := url.Values{}
	for name, value := range p {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values
}

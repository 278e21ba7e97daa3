package command

import (
	"io"
	"regexp"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/pflag"

	"github.com/fleetline/fleetline/services/internal/terminal"
)

type logFlags struct{ level, format Choice }

func addLogFlags(flags *pflag.FlagSet) *logFlags {
	f := &logFlags{
		level:  Choice{Value: "info", Allowed: []string{"debug", "info", "warn", "error"}},
		format: Choice{Value: "text", Allowed: []string{"text", "json"}},
	}
	flags.Var(&f.level, "log-level", "log only messages of this level or above")
	flags.Var(&f.format, "log-format", "write the log on stderr in this format")
	return f
}

func (f *logFlags) logger(out io.Writer) zerolog.Logger {
	if f.format.Value == "text" {
		out = zerolog.ConsoleWriter{Out: out, NoColor: true, TimeFormat: time.RFC3339, TimeLocation: time.UTC}
	}
	level, _ := zerolog.ParseLevel(f.level.Value) // The flag takes only valid levels.
	return zerolog.New(out).Level(level).With().Timestamp().Logger()
}

// Libraries quote addresses in their errors, credentials included.
var (
	userInfo      = regexp.MustCompile(`://[^\s/"]*@`)
	queryPassword = regexp.MustCompile(`([?&](?:password|token)=)[^\s&"\\]+`)
)

// safeWriter carries every log line and message, each in one Write.
type safeWriter struct{ out io.Writer }

func (w safeWriter) Write(line []byte) (int, error) {
	_, err := io.WriteString(w.out, terminal.Text(WithoutPasswords(string(line))))
	return len(line), err
}

// WithoutPasswords masks those in URLs.
func WithoutPasswords(text string) string {
	return queryPassword.ReplaceAllString(userInfo.ReplaceAllString(text, "://***@"), "${1}***")
}

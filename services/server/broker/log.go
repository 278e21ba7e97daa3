package broker

import (
	"fmt"

	"github.com/rs/zerolog"
)

// serverLog turns the server's fatal errors, which would end the process, into Start's error.
type serverLog struct {
	log   zerolog.Logger
	fatal chan error
}

func (l *serverLog) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Errorf(format, args...):
	default:
	}
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.log.Error().Str("part", "nats-server").Msgf(format, args...)
}

// Warnf is quiet because the server warns of every recovery after a kill, which needs nothing of the user.
func (l *serverLog) Warnf(format string, args ...any) { l.Noticef(format, args...) }

func (l *serverLog) Noticef(format string, args ...any) {
	l.log.Debug().Str("part", "nats-server").Msgf(format, args...)
}

func (*serverLog) Debugf(string, ...any) {}
func (*serverLog) Tracef(string, ...any) {}

package shipper

import (
	"context"
	"sync/atomic"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// observedStream shows the attempts that a publisher retries without a word to its caller.
type observedStream struct {
	jetstream.JetStream
	bytes, failures prometheus.Counter
	failing         atomic.Bool
}

func observe(js jetstream.JetStream, metrics prometheus.Registerer) *observedStream {
	register := promauto.With(metrics)
	return &observedStream{
		JetStream: js,
		bytes: register.NewCounter(prometheus.CounterOpts{
			Name: "fleetline_shipper_published_bytes_total", Help: "Compressed bytes that the stream has taken."}),
		failures: register.NewCounter(prometheus.CounterOpts{
			Name: "fleetline_shipper_publish_failures_total", Help: "Publishes that failed and are tried again."}),
	}
}

func (s *observedStream) PublishMsg(ctx context.Context, message *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	ack, err := s.JetStream.PublishMsg(ctx, message, options...)
	s.failing.Store(err != nil)
	if err != nil {
		s.failures.Inc()
	} else {
		s.bytes.Add(float64(len(message.Data)))
	}
	return ack, err
}

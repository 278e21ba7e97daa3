package stream

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The stream and its one consumer, which all sinks share.
const (
	Name         = "FLEETLINE"
	ConsumerName = "sink"
)

// AckWait is how long a silent sink keeps a message.
const AckWait = 30 * time.Second

// Consumer creates the stream and its consumer, unless they exist. Limits brings an existing one up to date.
func Consumer(ctx context.Context, js jetstream.JetStream) (jetstream.Consumer, error) {
	return ReplicatedConsumer(ctx, js, 0)
}

// ReplicatedConsumer is Consumer for a stream that some servers of a cluster each keep. With 0 their number stays as it is, at first 1.
func ReplicatedConsumer(ctx context.Context, js jetstream.JetStream, replicas int) (jetstream.Consumer, error) {
	_, err := js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      Name,
		Subjects:  []string{subjectPrefix + "*"},
		Storage:   jetstream.FileStorage,
		Retention: jetstream.WorkQueuePolicy,
		// A full stream must refuse new batches, not drop ones that are not stored yet.
		Discard:              jetstream.DiscardNew,
		MaxMsgsPerSubject:    DefaultShare,
		DiscardNewPerSubject: true,
		Replicas:             replicas,
	})
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		err = replicate(ctx, js, replicas)
	}
	if err != nil && replicas > 1 {
		return nil, fmt.Errorf("cannot keep the stream %s on %d servers (%w); check --stream-replicas, "+
			"and that so many run as one cluster with JetStream", Name, replicas, err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot create the stream %s (%w); start nats-server with JetStream enabled (-js)", Name, err)
	}
	return js.CreateOrUpdateConsumer(ctx, Name, jetstream.ConsumerConfig{
		Durable:   ConsumerName,
		AckPolicy: jetstream.AckExplicitPolicy,
		AckWait:   AckWait,
		// Any limit would turn a database outage into loss.
		MaxDeliver:    -1,
		MaxAckPending: 20_000,
	})
}

func replicate(ctx context.Context, js jetstream.JetStream, replicas int) error {
	if replicas == 0 {
		return nil
	}
	queue, err := js.Stream(ctx, Name)
	if err != nil {
		return err
	}
	if config := queue.CachedInfo().Config; config.Replicas != replicas {
		config.Replicas = replicas
		_, err = js.UpdateStream(ctx, config)
	}
	return err
}

// Purge drops what waits in the stream for one cluster.
func Purge(ctx context.Context, js jetstream.JetStream, cluster string) error {
	queue, err := js.Stream(ctx, Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	return queue.Purge(ctx, jetstream.WithPurgeSubject(Subject(cluster)))
}

// Discards names the setting, if any, by which a stream drops what no sink has stored.
func Discards(config jetstream.StreamConfig) string {
	switch {
	case config.MaxAge > 0:
		return "max_age"
	case config.MaxMsgsPerSubject > 0 && !config.DiscardNewPerSubject:
		return "max_msgs_per_subject"
	case config.Discard == jetstream.DiscardOld:
		return "discard"
	}
	return ""
}

// WaitStored returns once sinks have acknowledged all that was in the stream
// at the call. It gives up when they make no progress for patience.
func WaitStored(ctx context.Context, js jetstream.JetStream, patience time.Duration) error {
	queue, err := js.Stream(ctx, Name)
	if err != nil {
		return err
	}
	state := queue.CachedInfo().State
	last, progressed := state.LastSeq, time.Now()
	for state.Msgs > 0 && state.FirstSeq <= last {
		if time.Since(progressed) > patience {
			return fmt.Errorf("no sink has stored anything for %s; the records are safe in NATS, and appear once `fleetline sink` runs",
				patience)
		}
		if err := sleep(ctx, 20*time.Millisecond); err != nil {
			return err
		}
		info, err := queue.Info(ctx)
		if err != nil {
			return err
		}
		if info.State.FirstSeq != state.FirstSeq {
			progressed = time.Now()
		}
		state = info.State
	}
	return nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

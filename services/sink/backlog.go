package sink

import "github.com/nats-io/nats.go/jetstream"

const (
	// The sink holds about a round's worth of messages, by number or by compressed size.
	roundMessages = 5000
	roundBytes    = 8 << 20
	// Only this much of one cluster counts towards that, so the sink reads past a cluster's backlog to the others behind it.
	countedBytes = roundBytes / 64
	// mostHeldBytes is twice the largest default share.
	mostHeldBytes = 256 << 20
)

// backlog holds the messages that were fetched and are in no round yet. Clusters take turns, and each keeps its own order.
type backlog struct {
	queues map[string]*queue
	turns  []*queue

	messages, bytes, counted int
}

// queue is one cluster's messages.
type queue struct {
	subject  string
	messages []jetstream.Msg
	bytes    int
}

func (b *backlog) add(message jetstream.Msg) {
	q := b.queues[message.Subject()]
	if q == nil {
		q = &queue{subject: message.Subject()}
		b.queues[q.subject], b.turns = q, append(b.turns, q)
	}
	q.messages = append(q.messages, message)
	b.count(q, 1, len(message.Data()))
}

func (b *backlog) count(q *queue, messages, bytes int) {
	b.counted += min(q.bytes+bytes, countedBytes) - min(q.bytes, countedBytes)
	q.bytes, b.bytes, b.messages = q.bytes+bytes, b.bytes+bytes, b.messages+messages
}

func (b *backlog) full() bool {
	return b.messages >= roundMessages || b.counted >= roundBytes || b.bytes >= mostHeldBytes
}

// next takes the cluster whose turn it is out of the line, or returns nil.
func (b *backlog) next() (q *queue) {
	if len(b.turns) > 0 {
		q, b.turns[0], b.turns = b.turns[0], nil, b.turns[1:]
	}
	return q
}

func (b *backlog) take(q *queue) (message jetstream.Msg) {
	message, q.messages[0], q.messages = q.messages[0], nil, q.messages[1:]
	b.count(q, -1, -len(message.Data()))
	return message
}

// putBack sends a cluster to the end of the line, if it has more.
func (b *backlog) putBack(q *queue) {
	if len(q.messages) == 0 {
		delete(b.queues, q.subject)
	} else {
		b.turns = append(b.turns, q)
	}
}

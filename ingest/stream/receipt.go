package stream

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/fleetline/fleetline/schema/record"
)

const (
	receiptPrefix = "fleetline.receipts."
	// A shipper sends nothing while it waits for a receipt.
	receiptTimeout = 3 * time.Second
)

// ReceiptSubject is where a cluster's shipper asks which of its batches are stored.
func ReceiptSubject(cluster string) string { return receiptPrefix + token(cluster) }

// AskReceipt fails if no sink answers, or if the one that does cannot read the store.
func AskReceipt(ctx context.Context, conn *nats.Conn, cluster, epoch string) (receipt record.Receipt, err error) {
	ctx, cancel := context.WithTimeout(ctx, receiptTimeout)
	defer cancel()
	reply, err := conn.RequestWithContext(ctx, ReceiptSubject(cluster), []byte(epoch))
	if err != nil {
		return receipt, err
	}
	if len(reply.Data) == 0 {
		return receipt, errors.New("the sink cannot read the store")
	}
	err = json.Unmarshal(reply.Data, &receipt)
	return receipt, err
}

// AnswerReceipts shares the shippers' questions with the other sinks, until the subscription ends.
func AnswerReceipts(conn *nats.Conn, look func(cluster, epoch string) (record.Receipt, error)) (*nats.Subscription, error) {
	return conn.QueueSubscribe(receiptPrefix+"*", ConsumerName, func(question *nats.Msg) {
		cluster, err := clusterOf(subjectPrefix + strings.TrimPrefix(question.Subject, receiptPrefix))
		// NATS does not check a reply subject, so any other would let a shipper publish with the sink's rights.
		// The second is the server's own, for a question from another account.
		if err != nil || !strings.HasPrefix(question.Reply, "_INBOX") && !strings.HasPrefix(question.Reply, "_R_.") {
			return
		}
		var answer []byte
		if receipt, err := look(cluster, string(question.Data)); err == nil {
			answer, _ = json.Marshal(receipt) // Numbers and a time always marshal.
		}
		_ = question.Respond(answer)
	})
}

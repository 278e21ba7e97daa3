package stream

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBadEnvelopesAreRefused(t *testing.T) {
	good := Envelope{Cluster: "a.b", Epoch: "E", Sequence: 7, Part: 2, Parts: 3}
	message := good.message(nil)
	assert.Equal(t, "fleetline.records.a_2Eb", message.Subject)
	read, err := ReadEnvelope(message.Subject, message.Header)
	require.NoError(t, err)
	assert.Equal(t, good, read)

	_, err = ReadEnvelope(message.Subject, nil)
	assert.ErrorContains(t, err, "no Fleetline-Version header", "as with an acknowledgement that a reply subject put in the stream")

	for _, token := range []string{"", "a_2eb", "_61", "a_", "a%2Eb", "a.b", "_0A", "_FF"} {
		_, err := ReadEnvelope(subjectPrefix+token, message.Header)
		assert.Error(t, err, "the token %q", token)
	}
	for _, c := range []struct{ header, value, want string }{
		{headerVersion, "3", "upgrade the sink"},
		{headerEpoch, "", "is wrong"},
		{headerSequence, "", "is wrong"},
		{headerSequence, "-1", "is wrong"},
		{headerSequence, "7 1/1", "is wrong"},
		{headerPart, "0/3", "is wrong"},
		{headerPart, "4/3", "is wrong"},
		{headerPart, "2", "is wrong"},
		{headerPart, "2/3x", "is wrong"},
		{headerPart, "1/2000000000", "is wrong"},
	} {
		header := good.message(nil).Header
		header.Set(c.header, c.value)
		_, err := ReadEnvelope(message.Subject, header)
		assert.ErrorContains(t, err, c.want, "%s: %s", c.header, c.value)
	}
}

func TestBadBodiesAreRefused(t *testing.T) {
	whole, err := Encode(batchOf("a", 1000))
	require.NoError(t, err)
	compress := func(text []byte) []byte { return encoder().EncodeAll(text, nil) }
	for name, c := range map[string]struct {
		body []byte
		want string
	}{
		"empty":           {nil, "not valid JSON"},
		"not compressed":  {[]byte(`{"changes":[]}`), "not zstd"},
		"cut short":       {whole[:len(whole)/2], "not zstd"},
		"too large":       {compress(bytes.Repeat([]byte(" "), MaxBatchBytes+1)), "at most 64 MiB"},
		"not JSON":        {compress([]byte("changes")), "not valid JSON"},
		"an empty change": {compress([]byte(`{"changes":[{}]}`)), "is missing"},
	} {
		_, err := Decode(c.body)
		assert.ErrorContains(t, err, c.want, name)
	}
}

func TestFieldsFromANewerShipperAreIgnored(t *testing.T) {
	batch, err := Decode(encoder().EncodeAll([]byte(`{"kinds":[{"kind":"Pod","novelty":1}],"novelties":[1]}`), nil))
	require.NoError(t, err)
	assert.Equal(t, 1, batch.Len())
}

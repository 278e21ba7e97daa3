package catalogue_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/fleetline/fleetline/queries/catalogue"
)

func TestAMistakeInChatterNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"regularWriters:\n- {kind: Probe, path: status.seen, every: 1m}":                      "needs a controller",
		"regularWriters:\n- {controller: prober, kind: Probe, path: status.seen}":             "needs `every`",
		"regularWriters:\n- {controller: prober, kind: Probe, path: status.*, every: 1m}":     "take no *",
		"regularWriters:\n- {controller: prober, kind: probes, path: status.seen, every: 1m}": `"probes" is not a kind`,
		"fanOuts:\n- {}":                    "would match every object",
		"busyObjects:\n- {}":                "would match every object",
		"namespaceCopies:\n- {kind: Probe}": "the label that holds",
	} {
		_, err := catalogue.Load(catalogue.File{Name: "mine.yaml", Text: []byte(text)})
		assert.ErrorContains(t, err, "mine.yaml: line 2: ", text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestFieldPathsReadWhatChangesName(t *testing.T) {
	object := []byte(`{"metadata": {"labels": {"example.com/a*b": "x"}}, "spec": {"ports": [{"port": 80, "to": 1}, {"port": 443, "to": 2}]},
		"status": {"conditions": [{"type": "a.b/Ready", "reason": "Fine"}], "rows": [[1, 2]]}}`)
	for path, want := range map[catalogue.FieldPath]string{
		`metadata.labels["example.com/a*b"]`:       `"x"`,
		"spec.ports[port=443].to":                  "2",
		"status.conditions[type=a.b/Ready].reason": `"Fine"`,
		"status.rows[0][1]":                        "2",
		"status.conditions[type=Absent].reason":    "",
	} {
		assert.Equal(t, want, path.In(object).Raw, path)
	}
}

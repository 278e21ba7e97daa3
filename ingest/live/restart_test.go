package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/object/redact"
	"github.com/fleetline/fleetline/schema/record"
	"github.com/fleetline/fleetline/tests/support/controlplane"
)

func onlyConfigMaps(t *testing.T, plane *controlplane.Plane) Config {
	return testConfig(t, plane.Admin, Rules{Include: []string{"configmaps"}})
}

func TestAShortRestartMissesNothingAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	plane := modernEtcd.Plane(t)
	client, config := plane.As(t, "user"), onlyConfigMaps(t, plane)
	same, edited := client.Create(configMap("same")), client.Create(configMap("edited"))
	r := start(t, config)
	r.stop()

	from := time.Now()
	for i := range 3 {
		client.Patch(edited, fmt.Sprintf(`data: {step: "%d"}`, i))
	}
	client.Delete(edited)
	to := time.Now()
	time.Sleep(2 * promptly)
	r = startAfter(r, config)

	changes := r.awaitChanges(edited, 5)
	for _, change := range changes[1:] {
		assert.Equal(t, changes[0].Source, change.Source)
		assert.NotEqual(t, record.Exact, change.Precision)
		assertDated(t, change, from, to)
	}
	assert.NotEmpty(t, changes[1].Patch, "its base outlived the restart")
	assert.Len(t, r.changesOf(same), 1)
	assert.Len(t, r.awaitCoverage("ConfigMap"), 1)
}

func TestAfterALongRestartOnlyWhatChangedIsSent(t *testing.T) {
	t.Parallel()
	plane := controlplane.Start(t, controlplane.Options{})
	client, config := plane.As(t, "user"), onlyConfigMaps(t, plane)
	same, edited, deleted := client.Create(configMap("same")), client.Create(configMap("edited")), client.Create(configMap("deleted"))
	r := start(t, config)
	r.stop()

	from := time.Now()
	client.Patch(edited, `data: {step: "1"}`)
	client.Patch(edited, `data: {step: "2"}`)
	client.Delete(deleted)
	to := time.Now()
	plane.RestartAPIServer(t)
	r = startAfter(r, config)

	covered := r.awaitCoverage("ConfigMap")
	require.Len(t, covered, 2)
	assert.True(t, covered[0].Until.Before(from) && covered[1].Since.After(to), "the gap holds the missed writes")
	assert.Len(t, r.changesOf(same), 1)
	for object, want := range map[*controlplane.Object]record.Op{edited: record.OpUpdate, deleted: record.OpDelete} {
		changes := r.changesOf(object)
		require.Len(t, changes, 2)
		assert.Equal(t, []any{want, record.Interval}, []any{changes[1].Op, changes[1].Precision})
		assertDated(t, changes[1], from, to)
	}
}

func TestNotesThatCannotBeTrustedBeginANewSource(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil  func(*recorder, *Config)
		source string
	}{
		"another hash key": {func(_ *recorder, c *Config) {
			c.Redactor = redact.New([]byte("fedcba9876543210"), "east")
		}, record.WatchSource},
		"unreadable notes": {func(r *recorder, _ *Config) { r.notes[spansKey] = []byte("{") }, record.WatchSource},
		"a clock set back": {func(r *recorder, _ *Config) { r.notes[untilKey] = note(time.Now().Add(3 * time.Hour)) }, record.ClockSource},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plane := modernEtcd.Plane(t)
			object, config := plane.As(t, "user").Create(configMap("same")), onlyConfigMaps(t, plane)
			r := start(t, config)
			r.stop()
			c.spoil(r, &config)
			changes := startAfter(r, config).awaitChanges(object, 2)
			assert.NotEqual(t, changes[0].Source, changes[1].Source)
			assert.Len(t, strings.TrimPrefix(changes[1].Source, c.source), 12)
			assert.NotEmpty(t, changes[1].Keyframe)
		})
	}
}

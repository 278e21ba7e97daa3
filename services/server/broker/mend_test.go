package broker

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStreamThatIsBeingMadeIsNoReasonToRestart(t *testing.T) {
	dir := t.TempDir()
	b, err := Start(t.Context(), Config{Dir: dir, Log: zerolog.Nop()})
	require.NoError(t, err)
	defer b.Stop()
	first := b.server.Load()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "jetstream", "$G", "streams", "HALF"), 0o700))
	require.NotEmpty(t, first.Healthz(nil).Error)
	assert.Never(t, func() bool { return !first.Running() }, 2*healthChecks.Duration, healthChecks.Duration/10)
}

// Package imports checks what the built program concludes from the files that people have.
package imports

import (
	"testing"
	"time"

	"github.com/fleetline/fleetline/queries/finding"
	"github.com/fleetline/fleetline/schema/store/storetest"
)

func TestMain(m *testing.M) { storetest.Run(m) }

var start = time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC)

// report is what import prints as JSON.
type report struct {
	Inputs   []map[string]any
	Findings []finding.Finding
}

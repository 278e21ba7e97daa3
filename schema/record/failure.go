package record

import "time"

// Failure is a shipper's report that it has been unable to watch, for some time, what it should.
// It is repeated at each heartbeat, and holds until the shipper sends coverage that is newer than the last report.
type Failure struct {
	// Both are on the clock of Coverage, and ClockOffsetMillis is as there.
	Since             time.Time `json:"since"`
	Until             time.Time `json:"until"`
	ClockOffsetMillis int64     `json:"clockOffsetMillis,omitempty"`
	// Message gives the cause, and what to do.
	Message string `json:"message"`
}

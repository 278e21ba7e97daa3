package incidents

import "time"

// pace holds the durations that differ between a test and the demo.
type pace struct {
	// thresholds are the analyser's flags.
	thresholds []string
	// lease is each ManagedCluster's spec.leaseDurationSeconds.
	lease time.Duration
	// pause lies between one step of a script and the next.
	pause time.Duration
	// stuck is how long a lasting fault is watched, at least.
	stuck time.Duration
	// loopWrites is how often a hot loop writes before the fix.
	loopWrites int64
	// refresh is how often Argo CD reconciles an Application, and deadlock how long it fails to.
	refresh, deadlock time.Duration
}

var realPace = pace{
	lease: time.Minute, pause: time.Minute, stuck: 10 * time.Minute, loopWrites: 300, refresh: 2 * time.Minute, deadlock: 12 * time.Minute,
}

// testPace leaves the healthy twins several times the time that they need, for the sake of a loaded machine.
var testPace = pace{
	thresholds: []string{"--stall-after", "45s", "--silent-after", "25s", "--drift-after", "30s"},
	lease:      13 * time.Second, pause: 10 * time.Second, stuck: 60 * time.Second, loopWrites: 40,
	refresh: 4 * time.Second, deadlock: 45 * time.Second,
}

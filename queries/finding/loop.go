package finding

// Loop holds a hot loop's figures. The rate and the writes are the subject's.
type Loop struct {
	Paths           []string `json:"paths"`
	Writer          string   `json:"writer"`
	WritesPerSecond float64  `json:"writesPerSecond"`
	Writes          uint64   `json:"writes"`
	Objects         int      `json:"objects"`
}

package record

// An export is JSON lines: an ExportHeader, then ExportLines, of which the last has End set.
// Coverage follows the records that it vouches for, so a file cut short claims none.
const (
	ExportMark    = "export"
	ExportVersion = 1
	// ExportVersionWithRequests is written only where needed, so that older releases read all that they can.
	ExportVersionWithRequests = 2
)

// ExportHeader opens an export.
type ExportHeader struct {
	Fleetline string   `json:"fleetline"`
	Version   int      `json:"version"`
	Clusters  []string `json:"clusters"`
}

// ExportLine holds records of one cluster, or ends the export.
type ExportLine struct {
	Cluster string `json:"cluster,omitempty"`
	Batch
	End *ExportEnd `json:"end,omitempty"`
}

// ExportEnd lets a reader notice missing lines.
type ExportEnd struct {
	Records int `json:"records"`
}

package record

import "strings"

// The prefixes of the sources that know less than a watch does.
const (
	// AuditSource shows only what one API server was asked, and its policy kept.
	AuditSource = "audit-"
	// SnapshotSource shows some objects at one instant.
	SnapshotSource = "snapshot-"
	// TableSource is an Event table, which shows no object.
	TableSource = "table-"
	// StreamSource is a saved watch stream, which may lack the first list.
	StreamSource = "file-"
)

// The prefixes of a shipper's sources. The longer ones say why it gave up its last.
const (
	WatchSource = "watch-"
	// RestoredSource began because the cluster's versions went back, so that it contradicts what was seen before.
	RestoredSource = "watch-restored-"
	// ClockSource began because the cluster's clock went back.
	ClockSource = "watch-clock-"
)

// FromAudit reports whether a source is an audit log.
func FromAudit(source string) bool { return strings.HasPrefix(source, AuditSource) }

// FromSnapshot reports whether a source is a dump of objects.
func FromSnapshot(source string) bool { return strings.HasPrefix(source, SnapshotSource) }

// FromFile reports whether a source is a file of any sort. An export keeps the sources of its records.
func FromFile(source string) bool {
	return FromAudit(source) || FromSnapshot(source) || strings.HasPrefix(source, TableSource) || strings.HasPrefix(source, StreamSource)
}

// Dating says how the instant of a snapshot or a table is known. It begins the name of its span.
type Dating string

// From the surest to the least sure.
const (
	// DatedByUser is --at, and DatedByInput a time of capture that the input states.
	DatedByUser  Dating = "given"
	DatedByInput Dating = "stated"
	// DatedByContent is the newest time in an input that has Events or heartbeats, so it is a little early.
	DatedByContent Dating = "content"
	// DatedByFile is the file's modification time, which is late if the file was copied.
	DatedByFile Dating = "file"
	// Undated is the newest time in an input that may have been taken any time later.
	Undated Dating = "undated"
)

// Dating is empty unless the span is a snapshot's or a table's.
func (c *Coverage) Dating() Dating {
	if !FromSnapshot(c.Source) && !strings.HasPrefix(c.Source, TableSource) {
		return ""
	}
	dating, _, _ := strings.Cut(c.Span, "@")
	return Dating(dating)
}

// UnknownVersion is the resourceVersion of a deletion of which an audit log shows nothing but the UID.
const UnknownVersion = "0"

// DerivedUID begins the UID that is made up for an object that shows none.
const DerivedUID = "derived-"

// RowUID begins the UID of an Event that is a row of a table. Its versions are
// readings of the same ages from different instants, and only the highest counts.
const RowUID = "row-"

package lifecycle

import (
	"slices"
	"strings"

	"github.com/fleetline/fleetline/schema/record"
)

// withoutUndone drops the sightings of versions that a restore of the cluster took back.
// By their numbers they would follow the restored version, and a deletion among them would never end.
func withoutUndone(sightings []record.Change) []record.Change {
	for _, restored := range slices.Clone(sightings) {
		if restored.Op != record.OpBaseline || !strings.HasPrefix(restored.Source, record.RestoredSource) {
			continue
		}
		sightings = slices.DeleteFunc(sightings, func(c record.Change) bool {
			order, _ := record.CompareResourceVersions(c.ResourceVersion, restored.ResourceVersion)
			return c.Time.Before(restored.Time) && (order > 0 || c.Deleted())
		})
	}
	return sightings
}

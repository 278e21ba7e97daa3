package live

import "github.com/fleetline/fleetline/schema/record"

// restoredPrefix names the source that follows a restore. No kind may be running.
func (w *Watcher) restoredPrefix() string {
	highest := "0"
	raise := func(resourceVersion string) {
		if order, _ := record.CompareResourceVersions(resourceVersion, highest); order > 0 {
			highest = resourceVersion
		}
	}
	// The numbers that an earlier restore undid may not all have been used again yet.
	raise(record.ReusedUpTo(w.source))
	for _, kinds := range []map[string]*kindWatcher{w.kinds, w.recalled} {
		for _, k := range kinds {
			raise(k.furthest)
			raise(k.position)
		}
	}
	return record.RestoredPrefix(highest)
}

package snapshot

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
)

// The folders in which must-gather, oc adm inspect, kubectl-gather and support bundles keep what they dump.
var markers = []string{"namespaces", "cluster", "cluster-scoped-resources", "cluster-resources", "namespaced", "addons"}

// RootOf returns the folder of the gather that a file is part of, and the marker that shows it to be one.
func RootOf(file string) (root, marker string) {
	folders := strings.Split(path.Dir(file), "/")
	at := slices.IndexFunc(folders, func(folder string) bool { return slices.Contains(markers, folder) })
	if at < 0 {
		return "", ""
	}
	// A cluster may itself be called cluster. Namespace objects, though, lie straight in cluster/namespaces.
	if folders[at] == "cluster" && len(folders) > at+2 && (folders[at+1] == "cluster" || folders[at+1] == "namespaces") {
		at++
	}
	return path.Join(append([]string{"."}, folders[:at]...)...), folders[at]
}

var toolFolder = regexp.MustCompile(`sha256[-:]|must-gather|^inspect\.local|^support-?bundle|^yamls$|\.(?:tar|t?gz|zip)$`)

// Label is the last part of a gather's path that a person chose, or "".
func Label(root string) string {
	for _, folder := range slices.Backward(strings.Split(root, "/")) {
		if folder != "." && !toolFolder.MatchString(folder) {
			return folder
		}
	}
	return ""
}

var goTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? [+-]\d{4}`)

// ParseTimestamp reads the start of a gather from the file called timestamp that oc writes.
func ParseTimestamp(text string) (time.Time, bool) {
	at, err := time.Parse("2006-01-02 15:04:05 -0700", goTime.FindString(text))
	return at.UTC().Truncate(time.Microsecond), err == nil
}

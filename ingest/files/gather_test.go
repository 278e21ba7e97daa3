package files

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/ingest/files/archive"
	"github.com/fleetline/fleetline/schema/record"
)

func namesByCluster(clusters map[string]record.Batch) map[string]string {
	names := map[string]string{}
	for cluster, records := range clusters {
		for _, c := range records.Changes {
			names[cluster] += c.Name
		}
	}
	return names
}

var mustGather = map[string]string{
	"must-gather.local.1/timestamp": "2026-03-02 10:00:05.5 +0100 CET m=+0.3\n" +
		"2026-03-02 10:09:00 +0100 CET m=+535\n",
	"must-gather.local.1/one-sha256-ab/namespaces/shop/core/configmaps.json": listOf("List", configMap("a")),
	"must-gather.local.1/one-sha256-ab/namespaces/shop/pods/p/logs/now.log":  configMap("logged"),
	"must-gather.local.1/one-sha256-ab/version":                              "4.8\n",
	"must-gather.local.1/one-sha256-ab/etcd/members.json":                    `{"members":[1]}`,
	"must-gather.local.1/two-sha256-cd/cluster-scoped-resources/b.json":      configMap("b"),
	"must-gather.local.1/empty":                                              "",
}

func TestAGatherInEveryWrapping(t *testing.T) {
	want, summary, err := readFolder(t, mustGather, time.Time{}, east)
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"east": "ab"}, namesByCluster(want))
	assert.Equal(t, "stated@2026-03-02T09:00:05.5Z", want["east"].Coverage[0].Span)
	skipped := map[string]int{}
	for _, s := range summary.Skipped {
		skipped[s.Why] = s.Count
	}
	assert.Equal(t, map[string]int{"empty": 1, "container logs": 1, "no objects, Events or audit entries": 2}, skipped)

	for name, text := range map[string]string{
		"tar": tarOf(t, mustGather), "tar.gz": zipped(t, tarOf(t, mustGather)), "zip": zipOf(t, mustGather),
		"a tar.gz in a zip": zipOf(t, map[string]string{"case.tar.gz": zipped(t, tarOf(t, mustGather))}),
	} {
		clusters, _, err := read(t, text, east)
		require.NoError(t, err, name)
		assert.Equal(t, want, clusters, name)
	}
	_, _, err = readFolder(t, mustGather, time.Time{}, Options{})
	assert.ErrorIs(t, err, ErrNeedsCluster)
}

func TestWhoseClusterAFolderIs(t *testing.T) {
	system := func(uid string) string {
		return `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"kube-system","uid":"` + uid + `"}}`
	}
	byCluster := map[string]string{
		"g/hub/cluster/namespaces/a.json": configMap("a"), "g/hub/namespaces/shop/b.json": configMap("b"),
		"g/dr1/namespaces/shop/c.json": configMap("c"),
	}
	byFolder := map[string]string{
		"one/must-gather.local.1/namespaces/a.json": configMap("a"), "two/must-gather.local.2/namespaces/b.json": configMap("b"),
	}
	for _, c := range []struct {
		members      map[string]string
		given, fault string
		want         map[string]string
	}{
		{byCluster, "", "", map[string]string{"hub": "ab", "dr1": "c"}},
		{byCluster, "east", "", map[string]string{"hub": "ab", "dr1": "c"}},
		{byFolder, "", "", map[string]string{"one": "a", "two": "b"}},
		{byFolder, "east", "", map[string]string{"east": "ab"}},
		{
			map[string]string{"one/namespaces/a.json": system("1"), "two/namespaces/a.json": system("2")},
			"east", "two: its kube-system is not that of one", map[string]string{"east": "kube-system"},
		},
		{
			map[string]string{"b/cluster-resources/configmaps/shop.json": "[" + strings.Replace(configMap("a"),
				`"kind":"ConfigMap",`, "", 1) + "]"}, "east", "", map[string]string{"east": "a"},
		},
	} {
		clusters, _, err := readFolder(t, c.members, time.Time{}, Options{Cluster: c.given})
		if assert.Equal(t, c.want, namesByCluster(clusters)); c.fault == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.fault)
		}
	}
}

func TestADamagedMemberStopsNoOther(t *testing.T) {
	members := map[string]string{
		"a.json": configMap("a"), "b.json": "\n" + configMap("b")[:60], "c.log.gz": zipped(t, auditLog)[:90], "d.json": configMap("d"),
	}
	clusters, summary, err := read(t, tarOf(t, members), east)
	assert.ErrorContains(t, err, "b.json: line 2: the file is cut short here")
	assert.ErrorContains(t, err, "c.log.gz: line 1: the file is cut short here")
	assert.Len(t, summary.Faults, 2)
	assert.Equal(t, map[string]string{"east": "ad"}, namesByCluster(clusters))

	whole := tarOf(t, map[string]string{"a.json": configMap("a"), "d.json": configMap("d")})
	clusters, _, err = read(t, whole[:1100], east)
	assert.ErrorContains(t, err, "cut short")
	assert.Equal(t, map[string]string{"east": "a"}, namesByCluster(clusters))

	_, _, err = read(t, zipOf(t, members)[:200], east)
	assert.ErrorContains(t, err, "the zip archive is damaged or cut short")
	_, _, err = read(t, tarOf(t, map[string]string{"notes": "none"}), east)
	assert.ErrorContains(t, err, "no file in it is in a format that Fleetline knows")
	_, _, err = read(t, "\xfd7zXZ\x00...", east)
	assert.ErrorContains(t, err, "packed with xz; unpack it first")
}

func TestArchivesPastTheLimitsAreRefused(t *testing.T) {
	layered := configMap("a")
	for range archive.MaxLayers + 1 {
		layered = zipped(t, layered)
	}
	_, _, err := read(t, layered, east)
	assert.ErrorContains(t, err, "limit of 6 layers")

	// Members of a gzip file follow each other, so this is 4 GiB of lines.
	bomb := zipped(t, strings.Repeat(zipped(t, strings.Repeat(strings.Repeat("x", 1023)+"\n", 1<<12)), 1<<10))
	_, _, err = read(t, bomb, east)
	assert.ErrorContains(t, err, "limit of 500 times its size")

	claiming := []byte(zipOf(t, map[string]string{"a.json": configMap("a")}))
	copy(claiming[strings.Index(string(claiming), "PK\x01\x02")+24:], "\x00\x00\x00\x7f")
	_, _, err = read(t, string(claiming), east)
	assert.ErrorContains(t, err, "limit of 500 times its size")
}

func TestNoEntryIsWrittenAnywhere(t *testing.T) {
	outer := t.TempDir()
	scratch := outer + "/scratch"
	require.NoError(t, os.Mkdir(scratch, 0o700))
	t.Setenv("TMPDIR", scratch)
	t.Chdir(scratch)
	members := map[string]string{"../up.json": configMap("a"), outer + "/absolute.json": configMap("b")}
	for _, text := range []string{tarOf(t, members), zipOf(t, members)} {
		assert.Len(t, mustRead(t, text, east).Changes, 2)
	}
	// Only an empty folder can be removed.
	assert.NoError(t, os.Remove(scratch))
	assert.NoError(t, os.Remove(outer))
}

func TestWhenASnapshotWasTaken(t *testing.T) {
	created := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	kind := func(name string) string { return strings.Replace(configMap("a"), "ConfigMap", name, 1) }
	const day = 24 * time.Hour
	for _, c := range []struct {
		text         string
		file, given  time.Duration
		dating       record.Dating
		sinceCreated time.Duration
	}{
		{kind("Pod"), 3 * day, time.Hour, record.DatedByUser, time.Hour},
		{kind("Pod"), 3 * day, 0, record.DatedByFile, 3 * day},
		{kind("Pod"), 300 * day, 0, record.Undated, 0},
		{kind("Pod"), -day, 0, record.Undated, 0},
		{kind("Pod"), day, -time.Hour, record.DatedByContent, 0},
		{kind("Event"), time.Hour, 0, record.DatedByFile, time.Hour},
		{kind("Event"), day, 0, record.DatedByContent, 0},
		{kind("Lease"), time.Hour, 0, record.DatedByContent, 0},
		{kind("Pod") + strings.Replace(kind("Pod"), `"7"`, `"8"`, 1), time.Hour, 0, record.DatedByContent, 0},
		{"# {\"time\":\"2026-03-02T09:00:07Z\"}\n" + asYAML(t, kind("Pod")), day, 0, record.DatedByInput, 7 * time.Second},
		{eventTable, 300 * day, 0, record.DatedByFile, 300 * day},
	} {
		options := east
		if c.given != 0 {
			options.At = created.Add(c.given)
		}
		clusters, _, err := readFolder(t, map[string]string{"dump": c.text}, created.Add(c.file), options)
		require.NoError(t, err)
		span := clusters["east"].Coverage[0]
		assert.Equal(t, fmt.Sprint(c.dating, c.sinceCreated), fmt.Sprint(span.Dating(), span.Until.Sub(created)), "%+v", c)
		assert.True(t, span.ListedAfter.IsZero() && span.Since.Equal(span.Until), "a snapshot proves no absence")
	}
}

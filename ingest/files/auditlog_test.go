package files

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
)

func effects(records record.Batch) (texts []string) {
	for _, r := range records.Requests {
		texts = append(texts, fmt.Sprint(strings.TrimPrefix(r.ID, "id-"), " ", r.Effect))
	}
	for _, c := range records.Changes {
		texts = append(texts, fmt.Sprint(c.Op, " ", c.ResourceVersion, " ", c.Precision))
	}
	return texts
}

func TestWhatRequestsDid(t *testing.T) {
	const asked = `,"deletionTimestamp":"2026-03-02T10:00:02Z"`
	update := func(n, base int) string {
		return entry(n, "update", fmt.Sprintf(`,"level":"Metadata","objectRef":{"uid":"u1","resourceVersion":"%d"}`, base))
	}
	for name, c := range map[string]struct {
		log  string
		want []string
	}{
		"a held deletion": {
			entry(1, "create", response(1, `,"finalizers":["a"]`)) + entry(2, "delete", response(2, asked+`,"finalizers":["a"]`)) +
				entry(9, "delete", response(2, asked+`,"finalizers":["a"]`)) + entry(10, "patch", response(2, asked)),
			[]string{"1 created", "2 marked", "9 none", "10 deleted", "create 1 exact", "update 2 exact", "delete 2 exact"},
		},
		"a first patch may have changed nothing": {
			entry(1, "patch", response(5, "")) + entry(2, "patch", response(5, "")) + entry(3, "patch", response(6, "")),
			[]string{"1 unknown", "2 none", "3 updated", "baseline 5 interval", "update 6 exact"},
		},
		"a deletion that began before the log": {
			entry(30, "delete", response(2, asked+`,"finalizers":["a"]`)), []string{"30 unknown", "baseline 2 interval"},
		},
		"a Status": {
			entry(1, "delete", `,"responseStatus":{"details":{"uid":"u1"}}`), []string{"1 deleted", "delete 0 exact"},
		},
		"what changes nothing": {
			entry(1, "create", `,"requestURI":"/x?dryRun=All"`+response(1, "")) + entry(2, "delete",
				`,"requestObject":{"dryRun":["All"]}`+response(1, "")) +
				entry(3, "delete", `,"responseStatus":{"code":403}`) + entry(4, "delete",
				`,"stage":"RequestReceived"`) + entry(5, "get", response(1, "")) +
				entry(6, "create", `,"objectRef":{"apiGroup":"authorization.k8s.io","resource":"subjectaccessreviews"}`),
			[]string{"1 dry-run", "2 dry-run", "3 failed"},
		},
		"no bodies": {update(1, 5) + update(2, 5) + update(3, 6), []string{"1 unknown", "1 none", "2 unknown", "3 unknown"}},
	} {
		assert.Equal(t, c.want, effects(mustRead(t, c.log, east)), name)
	}
}

func TestALogVouchesOnlyForKindsWithEveryBody(t *testing.T) {
	span := mustRead(t, auditLog, eastAt(second(30))).Coverage[0]
	assert.Equal(t, []any{[]string{"ConfigMap"}, second(1), second(30)}, []any{span.Watched, span.Since, span.Until})
	assert.Empty(t, mustRead(t, auditLog+entry(4, "patch", `,"level":"Metadata"`), east).Coverage[0].Watched)
}

func TestRenewalsAreThinnedToTheLast(t *testing.T) {
	var log strings.Builder
	for n := 1; n <= 400; n++ {
		log.WriteString(entry(n, "update",
			fmt.Sprintf(`,"objectRef":{"apiGroup":"coordination.k8s.io","resource":"leases","uid":"u1","resourceVersion":"%d"}`, n)+
				strings.NewReplacer("ConfigMap", "Lease", `"v1"`, `"coordination.k8s.io/v1"`).Replace(response(n+1, ""))))
	}
	all := effects(mustRead(t, log.String(), east))
	assert.Equal(t, []string{"400 updated", "update 2 exact", "update 302 exact", "update 401 exact"}, all[399:])
}

func TestAWrongEntryNamesItsLine(t *testing.T) {
	for want, wrong := range map[string]string{
		"line 4: the audit entry's user has the wrong type": entry(4, "get", `,"user":"jo"`),
		`line 4: the audit entry's time is "noon"`:          entry(4, "get", `,"stageTimestamp":"noon"`),
		"line 4: this is not an audit entry":                configMap("a"),
		"line 4: the file is cut short":                     entry(4, "get", "")[:80],
	} {
		clusters, summary, err := read(t, auditLog+wrong, eastAt(second(30)))
		require.ErrorContains(t, err, want)
		assert.Len(t, clusters["east"].Requests, 2)
		assert.Equal(t, second(3), summary.Until)
	}
}

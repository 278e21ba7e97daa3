package imports

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/store/storetest"
	"github.com/fleetline/fleetline/tests/support/binary"
)

// traffic writes the audit log of a busy cluster, whose Pods are ever new.
type traffic struct {
	out           *bufio.Writer
	level         string
	size, entries int
	version       int
}

func (w *traffic) now() time.Time { return start.Add(time.Duration(w.entries) * 5 * time.Millisecond) }

func (w *traffic) entry(verb, resource, name, subresource, base, request, response string) {
	w.entries++
	level, group, code := w.level, "", 200
	if verb == "get" || level == "Metadata" {
		level, request, response = "Metadata", "", ""
	}
	if request != "" {
		request = `"requestObject":` + request + ","
	}
	if response != "" {
		response = `"responseObject":` + response + ","
	}
	if resource == "leases" {
		group = "coordination.k8s.io"
	}
	if verb == "create" {
		code = 201
	}
	const stamp = "2006-01-02T15:04:05.000000Z"
	n, _ := fmt.Fprintf(w.out,
		`{"kind":"Event","apiVersion":"audit.k8s.io/v1","level":%q,"auditID":"%08x-f95c-4f5c-8dfb-%012x","stage":"ResponseComplete",`+
			`"requestURI":"/api/v1/namespaces/shop/%s/%s?timeout=10s","verb":%q,`+
			`"user":{"username":"system:serviceaccount:shop:operator","uid":"9766626a-31eb-44ee-9dfe-59242cbf2a75",`+
			`"groups":["system:serviceaccounts","system:serviceaccounts:shop","system:authenticated"],`+
			`"extra":{"authentication.kubernetes.io/pod-name":["operator-6f69d94bb6-glg6j"]}},`+
			`"sourceIPs":["10.0.3.7"],"userAgent":"operator/v1.4.0 (linux/amd64) `+
			`kubernetes/df11db1","objectRef":{"resource":%[4]q,"namespace":"shop","name":%[5]q,"apiGroup":%[7]q,`+
			`"apiVersion":"v1","subresource":%q%s},"responseStatus":{"metadata":{},"code":%d},`+
			`%s%s"requestReceivedTimestamp":%q,"stageTimestamp":%q,`+
			`"annotations":{"authorization.k8s.io/decision":"allow","authorization.k8s.io/reason":"RBAC: `+
			`allowed by ClusterRoleBinding \"operator\" of ClusterRole \"operator\" to ServiceAccount \"operator/shop\""}}`+"\n",
		level, uint32(w.entries*2654435761), w.entries, resource, name, verb, group, subresource, base, code, request, response,
		w.now().Add(-3*time.Millisecond).Format(stamp), w.now().Format(stamp))
	w.size += n
}

func (w *traffic) lease(n int, versions map[int]int) {
	body := func(version int) string {
		return fmt.Sprintf(`{"kind":"Lease","apiVersion":"coordination.k8s.io/v1","metadata":{"name":"lease-%d",`+
			`"namespace":"shop","uid":"lease-%[1]d","resourceVersion":"%d",`+
			`"creationTimestamp":"2026-03-01T00:00:00Z","managedFields":[{"manager":"operator",`+
			`"operation":"Update","apiVersion":"coordination.k8s.io/v1","time":%q,"fieldsType":"FieldsV1",`+
			`"fieldsV1":{"f:spec":{"f:holderIdentity":{},"f:leaseDurationSeconds":{},"f:renewTime":{}}}}]},`+
			`"spec":{"holderIdentity":"operator-%[1]d","leaseDurationSeconds":40,"renewTime":%[4]q}}`,
			n, version, w.now().Format(time.RFC3339), w.now().Format(time.RFC3339Nano))
	}
	w.version++
	w.entry("update", "leases", fmt.Sprint("lease-", n), "", fmt.Sprintf(`,"uid":"lease-%d","resourceVersion":"%d"`, n, versions[n]),
		body(versions[n]), body(w.version))
	versions[n] = w.version
}

func (w *traffic) pod(n, step int, created time.Time) {
	var containers, fields, statuses []string
	for i := range 3 {
		containers = append(containers, fmt.Sprintf(
			`{"name":"part-%d","image":"registry.example.com/shop/part:1.4.%[1]d","args":["--listen=:808%[1]d","--log-level=info"],`+
				`"env":[{"name":"MODE","value":"fast"},{"name":"POD","valueFrom":{"fieldRef":{"apiVersion":"v1",`+
				`"fieldPath":"metadata.name"}}}],"resources":{"requests":{"cpu":"10m","memory":"64Mi"}},`+
				`"volumeMounts":[{"name":"kube-api-access","readOnly":true,"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"}],`+
				`"terminationMessagePath":"/dev/termination-log","imagePullPolicy":"IfNotPresent"}`, i))
		fields = append(fields,
			fmt.Sprintf(`"k:{\"name\":\"part-%d\"}":{".":{},"f:args":{},"f:env":{".":{},"k:{\"name\":\"MODE\"}":{".":{},"f:name":{},`+
				`"f:value":{}}},"f:image":{},"f:name":{},"f:resources":{".":{},"f:requests":{".":{},"f:cpu":{},"f:memory":{}}}}`, i))
		statuses = append(statuses, fmt.Sprintf(`{"name":"part-%d","ready":%t,"restartCount":0,`+
			`"containerID":"containerd://%064x","state":{"running":{"startedAt":%q}}}`, i, step > i, n*3+i, created.Format(time.RFC3339)))
	}
	w.version++
	body := fmt.Sprintf(`{"kind":"Pod","apiVersion":"v1","metadata":{"name":"job-%d","namespace":"shop",`+
		`"uid":"pod-%[1]d","resourceVersion":"%d","creationTimestamp":%q,"labels":{"app":"job"},`+
		`"managedFields":[{"manager":"operator","operation":"Update","apiVersion":"v1","time":%[3]q,`+
		`"fieldsType":"FieldsV1","fieldsV1":{"f:spec":{"f:containers":{%s}}}},`+
		`{"manager":"kubelet","operation":"Update","apiVersion":"v1","time":%q,"fieldsType":"FieldsV1",`+
		`"subresource":"status","fieldsV1":{"f:status":{"f:containerStatuses":{},"f:phase":{}}}}]},`+
		`"spec":{"containers":[%s],"nodeName":"node-1","terminationGracePeriodSeconds":30},`+
		`"status":{"phase":"Running","containerStatuses":[%s]}}`,
		n, w.version, created.Format(time.RFC3339), strings.Join(fields, ","), w.now().Format(time.RFC3339),
		strings.Join(containers, ","), strings.Join(statuses, ","))
	switch name := fmt.Sprint("job-", n); step {
	case 0:
		w.entry("create", "pods", name, "", "", body, body)
	case 4:
		w.entry("delete", "pods", name, "", "", `{"kind":"DeleteOptions","apiVersion":"v1"}`, body)
	default:
		w.entry("patch", "pods", name, "status", "", `{"status":{"containerStatuses":[`+strings.Join(statuses, ",")+`]}}`, body)
	}
}

// writeLog has, for each write to a Pod, 4 renewals of Leases and some reads.
func writeLog(t testing.TB, level string, reads, bytes int) (path string, w *traffic) {
	path = filepath.Join(t.TempDir(), "audit.log")
	file, err := os.Create(path)
	require.NoError(t, err)
	defer file.Close()
	w = &traffic{out: bufio.NewWriterSize(file, 1<<20), level: level}
	var created time.Time
	for round, versions := 0, map[int]int{}; w.size < bytes; round++ {
		if round%5 == 0 {
			created = w.now()
		}
		w.pod(round/5, round%5, created)
		for i := range 4 {
			w.lease((round*4+i)%500, versions)
		}
		for i := range reads {
			w.entry("get", "configmaps", fmt.Sprint("settings-", i), "", "", "", "")
		}
	}
	require.NoError(t, w.out.Flush())
	return path, w
}

// BenchmarkAuditLog times the whole command on an empty data folder, the analysis included.
func BenchmarkAuditLog(b *testing.B) {
	for _, c := range []struct {
		name, level string
		reads       int
	}{{"metadata", "Metadata", 15}, {"bodies", "RequestResponse", 15}, {"only-writes", "RequestResponse", 0}} {
		for _, megabytes := range []int{1000, 4000} {
			b.Run(fmt.Sprintf("%s/%dMB", c.name, megabytes), func(b *testing.B) {
				path, log := writeLog(b, c.level, c.reads, megabytes*1e6)
				program, engine := binary.Path(b), storetest.RequireEngine(b)
				b.SetBytes(int64(log.size))
				for b.Loop() {
					command := exec.Command(program, "import", "--cluster", "hub", "--data", b.TempDir(), "-o", "json", path)
					command.Env = append(os.Environ(), "CHDB_LIB_PATH="+engine)
					output, err := command.Output()
					require.NoError(b, err)
					var told report
					require.NoError(b, json.Unmarshal(output, &told))
					require.EqualValues(b, log.entries, told.Inputs[0]["auditEntries"])
					b.ReportMetric(float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
				}
			})
		}
	}
}

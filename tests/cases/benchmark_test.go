package cases

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetline/fleetline/schema/record"
)

// BenchmarkAnalyse times the pass that follows one large insert.
func BenchmarkAnalyse(b *testing.B) {
	repeat := func(times int, line func(i int) string) string {
		var text strings.Builder
		for i := range times {
			text.WriteString(line(i))
		}
		return text.String()
	}
	for name, story := range map[string]string{
		"20000 new objects": repeat(20_000, func(i int) string { return fmt.Sprintf("1 create Pod/team-%d/pod-%d\n", i%100, i) }),
		"a namespace held by 5000": "1 create Namespace/n\n2 delete Namespace/n\n" + repeat(5000, func(i int) string {
			return fmt.Sprintf("1 create Widget/n/w%d finalizer=x/a\n%.3f delete Widget/n/w%[1]d\n", i, 7+float64(i)/1000)
		}),
		"2000 Pods on dead nodes": `1 create Namespace/n
1 create Node/r$i copies=20 | status: {conditions: [{type: Ready, status: Unknown}]}
1 create Pod/n/p$i-$n copies=20 times=100 every=0 | spec: {nodeName: r$i}
2 delete Namespace/n
7 delete Pod/n/p$i-$n copies=20 times=100 every=0.013 apart=0.0001 grace=30
`,
		"a name with 5000 UIDs": repeat(5000, func(i int) string {
			return fmt.Sprintf("%d create Secret/n/s\n%[1]d.5 delete Secret/n/s\n", i+1)
		}),
		"500 objects whose controller went": "1 create Deployment.apps/n/keeper\n2 delete Deployment.apps/n/keeper\n" +
			"1 create Widget/n$i/w finalizer=x/a by=keeper copies=500\n3 delete Widget/n$i/w copies=500 apart=1\n",
		"50 detaches": strings.NewReplacer("CLUSTER", "ManagedCluster.cluster.open-cluster-management.io/c$i copies=50",
			"WORKS", "ManifestWork.work.open-cluster-management.io/c$i/w$n copies=50 times=9").Replace(`
1 create CLUSTER finalizer=managedcluster-import-controller.open-cluster-management.io/manifestwork-cleanup
1 create WORKS finalizer=cluster.open-cluster-management.io/manifest-work-cleanup
1 create Secret/c$i/c$i-import copies=50
20 delete CLUSTER
21 delete WORKS
`),
		"a day-long loop": "1 create Widget/n/w\n2 set Widget/n/w status.seen=$time times=86400\n",
	} {
		b.Run(name, func(b *testing.B) {
			batches := map[string]*record.Batch{}
			merge(batches, play(b, story+"90000 end")...)
			for b.Loop() {
				b.StopTimer()
				f := newFleet(b)
				require.NoError(b, f.db.Write(b.Context(), batches))
				b.StartTimer()
				require.NoError(b, f.analyser.Pass(b.Context()))
			}
		})
	}
}

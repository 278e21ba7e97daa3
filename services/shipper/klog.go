package shipper

import (
	"sync"

	"github.com/go-logr/logr/funcr"
	"github.com/rs/zerolog"
	"k8s.io/klog/v2"
)

var klogRouted sync.Once

// RouteKlog demotes client-go's own log: the watcher reports the same failures once, with advice.
func RouteKlog(log zerolog.Logger) {
	klogRouted.Do(func() {
		klog.SetLogger(funcr.New(func(_, line string) { log.Debug().Str("part", "client-go").Msg(line) }, funcr.Options{}))
	})
}

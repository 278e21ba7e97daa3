package api

import (
	"context"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
)

// AdminTimeout is how long a backup or an erasure may take.
const AdminTimeout = 24 * time.Hour

// Admin is what only the owner of the data may do.
type Admin interface {
	// Erase removes a cluster, and returns how many rows it had.
	Erase(ctx context.Context, cluster string) (rows uint64, err error)
	// Backup writes a new file on this machine.
	Backup(ctx context.Context, path string) error
}

// Done answers an Admin's work.
type Done struct {
	Rows uint64 `json:"rows,omitempty"`
}

// WithAdmin adds paths that are no part of the API, for the data folder's socket alone.
func WithAdmin(api http.Handler, admin Admin) http.Handler {
	router := chi.NewRouter()
	do := func(path, parameter string, work func(context.Context, string) (uint64, error)) {
		router.Post(Prefix+"/admin/"+path, func(w http.ResponseWriter, request *http.Request) {
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(AdminTimeout))
			rows, err := work(request.Context(), request.URL.Query().Get(parameter))
			if err = newCall(w, request).reply(Done{rows}, err); err != nil {
				writeError(w, classify(err))
			}
		})
	}
	do("erase", "cluster", admin.Erase)
	do("backup", "path", func(ctx context.Context, path string) (uint64, error) { return 0, admin.Backup(ctx, path) })
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if router.Match(chi.NewRouteContext(), request.Method, request.URL.Path) {
			router.ServeHTTP(w, request)
		} else {
			api.ServeHTTP(w, request)
		}
	})
}

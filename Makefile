export CGO_ENABLED := 0

# `make install` writes to PREFIX/bin if PREFIX is set, and else where `go install` does.
BINDIR = $(if $(PREFIX),$(PREFIX)/bin,$(or $(shell go env GOBIN),$(shell go env GOPATH | cut -d: -f1)/bin))

LINT_VERSION := v2.15.0
LINT_DIR = $(shell scripts/cache-dir)/golangci-lint-$(LINT_VERSION)

.PHONY: build engine demo test lint install dist

build:
	go build -o bin/ ./services/cmd/...

engine:
	@scripts/fetch-engine

demo: build engine
	bin/fleetline demo

# Each package starts an engine or a control plane of its own, so few run at once.
test: engine
	@scripts/fetch-kube || echo "Without Kubernetes, the tests that need a control plane are skipped." >&2
	go test -p 2 -timeout 20m ./...

lint:
	go vet ./...
	test -x "$(LINT_DIR)/golangci-lint" || GOBIN="$(LINT_DIR)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	"$(LINT_DIR)/golangci-lint" run ./...

# The engine goes beside the binaries, where it is found by every user and outlasts a cleared cache.
install: build engine
	mkdir -p "$(BINDIR)"
	install -m 755 bin/fleetline bin/fleetline-shipper "$(BINDIR)"
	library=$$(scripts/fetch-engine) && { [ "$$library" -ef "$(BINDIR)/libchdb.so" ] || install -m 644 "$$library" "$(BINDIR)/libchdb.so"; }

dist:
	@scripts/dist

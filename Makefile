GO ?= go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS = -s -w -X github.com/function-maintenance/function-maintenance/internal/lib/buildinfo.version=$(VERSION)
UNIT = $(shell $(GO) list ./... | grep -v '/e2e')
# UNRACED are the packages with specs that RACED leaves out.
UNRACED = $(shell grep -rlE --include='*_test.go' 'Label\("(large|pipelines)"\)' functions internal simulation | sed 's|/[^/]*$$||; s|^|./|' | sort -u)
# RACED picks the specs that run under the race detector. Most specs of whole pipelines have one goroutine, and would take 9 minutes there.
RACED ?= concurrent || !large && !pipelines
# Compression and YAML work on one goroutine's own bytes, and would take most of the race detector's time.
UNWATCHED = $(foreach part,compress/... hash/... go.yaml.in/...,'-gcflags=$(part)=-dwarf=false -race=false')
# LABEL picks end-to-end suites, in Ginkgo's filter syntax.
LABEL ?= !bench && !slow && !flux
# CROSSPLANE is the release that the end-to-end specs run on: newest, or the oldest that the package declares.
CROSSPLANE ?= newest
# PROCS is how many end-to-end specs run at once, each on a control plane of its own.
PROCS ?= 2
# NODE_PROCS is the same for the specs in real pods, which share one node.
NODE_PROCS ?= 4
# FLEET is how many instances the benchmarks measure.
FLEET ?= 5000
SEEDS ?= 10000
FUZZTIME ?= 30s

# Every target compiles with the flags of a release, so that each dependency is compiled once and the tests run what
# is shipped. With -trimpath, all checkouts share Go's build cache. Releases are stripped, so DWARF would be wasted.
export CGO_ENABLED := 0
export GOFLAGS := $(shell $(GO) env GOFLAGS) -trimpath -gcflags=all=-dwarf=false
# Only the tests and the demo import client-go's typed clients, which are large and compile much faster without optimization.
GOFLAGS += $(foreach part,applyconfigurations informers kubernetes/typed listers,'-gcflags=k8s.io/client-go/$(part)/...=-dwarf=false -N -l')
# The compiler is faster when it collects garbage less often. The tests must not inherit this.
BUILD = GOGC=400 $(GO) build

.DEFAULT_GOAL := help
.PHONY: help build package push chart archives test unit e2e bench soak forecasts guards advisories fuzz demo cluster lint generate

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / {printf "  %-10s %s\n", $$1, $$2}' Makefile

build: ## Build the function and the CLI into bin/
	$(BUILD) -ldflags '$(LDFLAGS)' -o bin/ ./cmd/...

package: ## Build the Function package for amd64 and arm64, or for PLATFORM=linux/arm64, into bin/package
	$(GO) run ./hack/xpkg $(if $(PLATFORM),-platform '$(PLATFORM)') -version '$(VERSION)' -ldflags '$(LDFLAGS)' \
		-ca-certificates '$(CA_CERTIFICATES)' build bin/package

push: $(if $(PACKAGE),package) ## Build the package and send it to PACKAGE=registry/repository:tag
	$(if $(PACKAGE),,$(error Say where to, with PACKAGE=registry/repository:tag))
	$(GO) run ./hack/xpkg push bin/package '$(PACKAGE)'

chart: ## Package the Helm chart into bin/chart, for VERSION=v0.1.0 and PACKAGE
	$(if $(PACKAGE),,$(error Name the function's package, with PACKAGE=registry/repository:tag))
	hack/chart.sh '$(VERSION)' '$(PACKAGE)'

archives: ## Build the CLI's archives and their krew manifest into bin/archives
	LDFLAGS='$(LDFLAGS)' hack/archives.sh '$(VERSION)'

test: unit e2e ## Run the unit and the end-to-end tests

unit: ## Run the tests that need no control plane
	CGO_ENABLED=1 $(GO) test -race $(UNWATCHED) -timeout 25m $(UNIT) -ginkgo.randomize-all -ginkgo.label-filter='$(RACED)'
	$(GO) test -timeout 25m $(UNRACED) -ginkgo.randomize-all -ginkgo.label-filter='!($(RACED))'

e2e: ## Run the end-to-end tests, or with LABEL=scheduled one suite
	GO='$(GO)' TEST_CROSSPLANE='$(CROSSPLANE)' hack/e2e.sh '$(LABEL)' '$(PROCS)' '$(NODE_PROCS)'

bench: ## Measure on a real control plane, into bin/bench.json
	rm -f bin/bench.json
	BENCH_FLEET=$(FLEET) $(MAKE) e2e LABEL=bench PROCS=1
	$(GO) test ./functions -count=1 -timeout 0 -v -fleet $(FLEET) -ginkgo.focus 'The writes of an upgrade'

soak: ## Run 10,000 seeds of the fault simulation, or SEEDS=n, and the small world within its wider bounds
	$(GO) test ./simulation -count=1 -timeout 0 -v -ginkgo.timeout 24h -seeds $(SEEDS) -failures 20
	$(GO) test ./simulation/smallworld -count=1 -v -wide

forecasts: ## Compare the forecast with the real ticks in 1,000 seeds without faults
	$(GO) test ./simulation -count=1 -timeout 0 -v -ginkgo.timeout 24h -ginkgo.focus 'comes true' -forecasts 1000

guards: ## Switch off each guard in turn, or those that match GUARD=regexp, and see the simulation catch it
	$(GO) test ./simulation -count=1 -timeout 0 -v -ginkgo.timeout 24h -guards -ginkgo.focus 'A guard.*($(GUARD))'

advisories: ## Compare our evaluation of the OSV records under OSV=directory with the schema's
	$(if $(OSV),,$(error Name the records, with OSV=path/to/vulndb/data))
	$(GO) test ./internal/remote/source -count=1 -v -ginkgo.v -ginkgo.focus 'whole database' -osv '$(abspath $(OSV))'

fuzz: ## Fuzz each parser for FUZZTIME
	grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' internal | while IFS=: read -r file target; do \
		$(GO) test "./$${file%/*}" -run '^$$' -fuzz "^$${target#func }\$$" -fuzztime $(FUZZTIME) || exit; done

# These two are built first, because go run would come between Ctrl-C and the program.
demo: ## Tell the whole story on a real control plane
	$(BUILD) -o bin/demo ./e2e/cmd/demo
	exec bin/demo

cluster: ## Run a control plane with the chart installed, and write bin/kubeconfig
	$(BUILD) -o bin/cluster ./e2e/cmd/cluster
	exec bin/cluster

lint: ## Check types, style, and that generated files are current
	$(BUILD) ./...
	$(GO) vet ./...
	$(GO) mod tidy -diff
	hack/generate.sh --check
	hack/golangci-lint.sh run

generate: ## Write the CRDs, the deep copies, the manifests under operations/ and docs/reference.md
	hack/generate.sh

#!/usr/bin/env bash
# Runs the end-to-end specs that a label filter picks: hack/e2e.sh FILTER PROCS NODE_PROCS
set -euo pipefail
cd "$(dirname "$0")/.."
filter=$1 procs=$2 node_procs=$3 go=${GO:-go}
# One spec in real pods upgrades from this release.
released=39f5d703137d0ecceb85da069cafbf459ac16867

# A suite's own label, such as node, must not start its benchmarks.
[[ $filter == *bench* ]] || filter="${filter:+($filter) && }!bench"

ginkgo=("$("$go" tool -n ginkgo)" --timeout=85m -v --silence-skips "--label-filter=$filter")
ran=false

# picks tells whether a filter picks any spec of the suite that was compiled last.
picks() {
  local listed
  listed=$("$suite" -ginkgo.dry-run -ginkgo.no-color "-ginkgo.label-filter=$1") || { echo "$listed"; exit 1; }
  [[ $listed != *"Will run 0 of"* ]]
}

# picked compiles the suite of a directory, and tells whether the filter picks any of its specs.
picked() {
  suite=$1/$(basename "$1").test
  GOGC=400 "$go" test -c -o "$suite" "./$1" || exit
  picks "$filter" && ran=true
}

if picked e2e; then
  "${ginkgo[@]}" "--procs=$procs" "$suite"
fi

if picked e2e/pods; then
  if [[ $(uname) != Linux || $EUID != 0 ]]; then
    echo "The specs in real pods were NOT run: their node needs Linux and root." >&2
    [[ -z ${CI:-} ]]
    exit
  fi
  # Nothing can be downloaded inside the node.
  if picks "${filter:+($filter) && }helm"; then
    export TEST_RELEASED=$PWD/bin/released
    rm -rf "$TEST_RELEASED"
    mkdir -p "$TEST_RELEASED"
    git archive "$released" | tar -x -C "$TEST_RELEASED"
    "$go" -C "$TEST_RELEASED" mod download
  fi
  "$go" mod download
  GOGC=400 "$go" build -o bin/node ./e2e/cmd/node
  export TEST_NODE=$PWD/bin/node
  if [[ -e /sys/fs/cgroup/cgroup.controllers && -d /run/systemd/system ]]; then
    TEST_NODE="systemd-run --quiet --scope --property Delegate=yes $TEST_NODE"
  fi
  $TEST_NODE "${ginkgo[@]}" "--procs=$node_procs" "$suite"
  if picked e2e/node; then
    "${ginkgo[@]}" "$suite"
  fi
fi

$ran || { echo "No spec has the label $filter." >&2; exit 1; }

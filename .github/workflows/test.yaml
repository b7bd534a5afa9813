name: Test

on:
  push:
    branches: ["**"] # The release workflow calls this one for tags.
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # One spec upgrades from the released commit.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      # The runner's conda installs etcd, Kubernetes and the linter here, beside the build of Crossplane.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/function-maintenance
          key: tools-${{ runner.os }}-${{ hashFiles('e2e/tools/**', 'e2e/controlplane/b*.go', 'hack/golangci-lint.sh') }}
      - run: .ci/run

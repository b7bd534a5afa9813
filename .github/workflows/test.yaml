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
          key: tools-${{ runner.os }}-${{ hashFiles('e2e/tools/**', 'e2e/machine/*.go', 'e2e/node/i*.go', 'hack/golangci-lint.sh') }}
      # The node for the specs in real pods needs root and micromamba. The cache is saved as the runner's own user.
      - run: conda create --yes --prefix "$RUNNER_TEMP/micromamba" --override-channels --channel conda-forge micromamba
      - run: sudo git config --system --add safe.directory "$PWD"
      - run: sudo env "PATH=$RUNNER_TEMP/micromamba/bin:$PATH" "HOME=$HOME" .ci/run
      - run: sudo chown --recursive "$USER" ~/.cache ~/go
        if: always()

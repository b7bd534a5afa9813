# What make test leaves out for its length.
name: Long tests

on:
  schedule:
    - cron: "23 2 * * 1,4"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: flux, make: e2e LABEL=flux}
          - {name: slow, make: e2e LABEL=slow}
          - name: oldest-crossplane
            make: >-
              e2e CROSSPLANE=oldest
              LABEL='(scheduled || watch || hotfix || rollout || backup || install || chart || faults) && !slow && !node'
          - {name: bench, make: bench FLEET=600}
          - {name: guards, make: guards}
          - {name: race, make: "unit 'RACED=concurrent || !large'"}
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          fetch-depth: 0 # One spec upgrades from a released commit.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      # The builds of Crossplane and Flux, and what conda installs. GitHub drops a cache that is unused for a week.
      - uses: actions/cache@v4
        if: startsWith(matrix.make, 'e2e') || matrix.name == 'bench'
        with:
          path: ~/.cache/function-maintenance
          key: tools-${{ matrix.name }}-${{ runner.os }}-${{ hashFiles('e2e/tools/**', 'e2e/machine/*.go', 'e2e/controlplane/flux_build.go') }}
      - run: make ${{ matrix.make }}
        if: matrix.name != 'slow'
      # Some of the slow specs run in real pods, whose node needs root and micromamba.
      - if: matrix.name == 'slow'
        run: |
          conda create --yes --prefix "$RUNNER_TEMP/micromamba" --override-channels --channel conda-forge micromamba
          sudo git config --system --add safe.directory "$PWD"
          sudo env "PATH=$RUNNER_TEMP/micromamba/bin:$PATH" "HOME=$HOME" CI=true make ${{ matrix.make }}
          sudo chown --recursive "$USER" ~/.cache ~/go

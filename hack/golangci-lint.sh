#!/usr/bin/env bash
# Runs the pinned golangci-lint, and installs it first if need be.
set -euo pipefail
version=2.12.2
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/function-maintenance/golangci-lint-$version
linter=$prefix/bin/golangci-lint

if [[ ! -x $linter ]] && golangci-lint version 2>/dev/null | grep -qF "$version"; then
  linter=$(command -v golangci-lint)
elif [[ ! -x $linter ]] && conda=$(command -v micromamba || command -v mamba || command -v conda); then
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "golangci-lint=$version" >&2
elif [[ ! -x $linter ]]; then
  GOBIN=$prefix/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version" >&2
fi

# Cached findings name files by their full path, so in another checkout their nolint directives would be missed.
export GOLANGCI_LINT_CACHE=${GOLANGCI_LINT_CACHE:-$prefix-cache/$(pwd -P | cksum | cut -d ' ' -f 1)}
exec "$linter" "$@"

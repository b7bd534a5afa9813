#!/usr/bin/env bash
# Packages the Helm chart into bin/chart, for a version such as v0.1.0 and the function's package of that version.
set -euo pipefail
cd "$(dirname "$0")/.."
version=${1#v} package=$2

copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
cp -R operations/chart/. "$copy"
sed "s|^  package: \"\"$|  package: \"$package\"|" operations/chart/values.yaml >"$copy/values.yaml"
helm lint --strict "$copy"
rm -rf bin/chart
helm package "$copy" --version "$version" --app-version "$version" --destination bin/chart

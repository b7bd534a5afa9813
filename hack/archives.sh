#!/usr/bin/env bash
# Writes the CLI's archives, their checksums and the krew manifest into bin/archives. Run it through make archives.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:-}
if [[ ! $version =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$ ]]; then
  echo "krew needs a version such as v0.1.0, not '$version': set VERSION." >&2
  exit 1
fi
home=${REPOSITORY_URL:-https://$(go list -m)}
out=bin/archives
manifest=$out/maintenance.yaml
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -rf "$out"
mkdir -p "$out"
cp LICENSE "$stage"

cat >"$manifest" <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: maintenance
spec:
  version: $version
  homepage: $home
  shortDescription: Plan and steer upgrades of Crossplane services
  description: |
    Previews, checks and steers the backups, upgrades and rollbacks that
    function-maintenance runs as Crossplane Operations.
  platforms:
EOF

for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  os=${platform%/*} arch=${platform#*/}
  archive=kubectl-maintenance_${version}_${os}_$arch.tar.gz
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "${LDFLAGS:-}" -o "$stage/" ./cmd/kubectl-maintenance
  tar -czf "$out/$archive" -C "$stage" kubectl-maintenance LICENSE
  sum=$(cd "$out" && shasum -a 256 "$archive")
  echo "$sum" | tee -a "$out/checksums.txt"
  cat >>"$manifest" <<EOF
    - selector:
        matchLabels: {os: $os, arch: $arch}
      uri: $home/releases/download/$version/$archive
      sha256: "${sum%% *}"
      bin: kubectl-maintenance
EOF
done

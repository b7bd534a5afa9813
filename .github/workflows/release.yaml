# Needs the repository variable PACKAGE_REPOSITORY, such as registry.example.org/platform/function-maintenance.
# It logs in with the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
# This workflow has never run. It is only checked with actionlint, so watch its first run, and then verify as SECURITY.md says.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yaml

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      id-token: write # cosign signs as this workflow, without a stored key.
    defaults:
      run:
        shell: bash # Named, it fails when any part of a pipe does.
    env:
      VERSION: ${{ github.ref_name }}
      PACKAGE_REPOSITORY: ${{ vars.PACKAGE_REPOSITORY }}
      REPOSITORY_URL: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: sigstore/cosign-installer@v4.1.2
      - name: Log in to the registry
        env:
          REGISTRY_USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          : "${PACKAGE_REPOSITORY:?Set the repository variable PACKAGE_REPOSITORY}"
          docker login "${PACKAGE_REPOSITORY%%/*}" --username "$REGISTRY_USERNAME" --password-stdin <<<"$REGISTRY_PASSWORD"
      - run: make archives
      # Each signature is for the digest that was pushed, because a tag may have moved since.
      - name: Publish and sign the package and its SBOMs
        run: |
          make push PACKAGE="$PACKAGE_REPOSITORY:$VERSION" | tee "$RUNNER_TEMP/package.log"
          grep -E '^(Pushed|Attached) .*@sha256:' "$RUNNER_TEMP/package.log" | cut -d ' ' -f 2 | xargs -n 1 cosign sign --yes
      - name: Publish and sign the chart
        run: |
          charts=${PACKAGE_REPOSITORY%/*}/charts
          make chart PACKAGE="$PACKAGE_REPOSITORY:$VERSION"
          helm push bin/chart/*.tgz "oci://$charts" 2>&1 | tee "$RUNNER_TEMP/chart.log"
          digest=$(grep '^Digest: sha256:' "$RUNNER_TEMP/chart.log" | cut -d ' ' -f 2)
          cosign sign --yes "$charts/function-maintenance@$digest"
      - name: Publish the CLI
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes --notes "Function package: $PACKAGE_REPOSITORY:$VERSION")
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$VERSION" "${flags[@]}" bin/archives/* bin/chart/* bin/package/sbom/*

# Needs the repository variable PACKAGE_REPOSITORY, such as registry.example.org/platform/function-maintenance.
# It logs in with the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD.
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
      - name: Log in to the registry
        env:
          REGISTRY_USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          : "${PACKAGE_REPOSITORY:?Set the repository variable PACKAGE_REPOSITORY}"
          docker login "${PACKAGE_REPOSITORY%%/*}" --username "$REGISTRY_USERNAME" --password-stdin <<<"$REGISTRY_PASSWORD"
      - run: make archives
      - run: make push PACKAGE="$PACKAGE_REPOSITORY:$VERSION"
      - name: Publish the chart
        run: |
          make chart PACKAGE="$PACKAGE_REPOSITORY:$VERSION"
          helm push bin/chart/*.tgz "oci://${PACKAGE_REPOSITORY%/*}/charts"
      - name: Publish the CLI
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes --notes "Function package: $PACKAGE_REPOSITORY:$VERSION")
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$VERSION" "${flags[@]}" bin/archives/* bin/chart/*

# A workflow for GitHub that keeps one comment on a pull request up to date. It fails only if diff exits with 2.
# Copy it into .github/workflows, and change the directory platform. It has never run on GitHub.
# The runner needs gh, kubectl and the plugin, and a kubeconfig with the rights of rbac.yaml.
# With Kustomize or Helm, pipe what they render into diff -f -. If Flux substitutes variables, pipe flux build kustomization.
name: Maintenance diff
on:
  pull_request:
    paths: ["platform/**"]
permissions:
  contents: read
  pull-requests: write
jobs:
  diff:
    # A Composition is code that runs with the cluster's Secrets, so forks are left out.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Compare with the cluster
        run: kubectl maintenance diff -f platform/ -o markdown > "$RUNNER_TEMP/diff.md" || [ $? -eq 1 ]
      - name: Comment
        if: ${{ !cancelled() }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/diff.md" --edit-last --create-if-none
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}

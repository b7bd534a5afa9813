# A workflow for GitHub. It promotes every 15 minutes, and keeps one pull request up to date. The title says if that adds a halt.
# It closes the pull request when nothing is left to promote.
#
# 1. Apply rbac.yaml to the first cluster.
# 2. Give a runner git, gh, kubectl, the plugin, and a context for that ServiceAccount. It needs no access to the next cluster.
# 3. Run promote --all --dir once. List each file under patches in a kustomization, and commit. Do the same for each new policy.
# 4. Copy this file into .github/workflows of the repository that has the next cluster's policies. Set FROM, DIR and BRANCH.
#    In the repository's settings, allow workflows to create pull requests.
#
# Have someone told when the job fails, because no halt may travel until it is mended.
# A job that should only raise an alarm can run promote with --check instead.
name: Promote

on:
  schedule:
    - cron: "*/15 * * * *"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: promote-production

env:
  FROM: test
  DIR: clusters/production
  BRANCH: promote/production

jobs:
  promote:
    runs-on: self-hosted
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}

      - name: Promote
        id: promote
        run: kubectl maintenance promote --all --context "$FROM" --dir "$DIR" > "$RUNNER_TEMP/changes.txt"

      # This also runs if one policy has failed, so that the halts of the others do not wait. The job still fails.
      - name: Open, update or close the pull request
        if: ${{ !cancelled() && steps.promote.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          OUTCOME: ${{ steps.promote.outcome }}
        run: |
          open=$(gh pr list --head "$BRANCH" --json number,isCrossRepository --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          git add -- "$DIR"
          if git diff --cached --quiet; then
            # One that is left open may lift a halt that holds again. After an error, that is not known.
            if [ -n "$open" ] && [ "$OUTCOME" = success ]; then gh pr close "$open" --delete-branch; fi
            exit 0
          fi
          # The same files are not pushed twice, because a push may dismiss an approval.
          if [ -n "$open" ] && git fetch --quiet origin "$BRANCH" && git diff --cached --quiet FETCH_HEAD -- "$DIR"; then exit 0; fi

          title="Promote from $FROM to $DIR"
          if grep -q '^  halts ' "$RUNNER_TEMP/changes.txt"; then title="Halt in $DIR what has stopped in $FROM"; fi
          # Indented, the reasons that people have typed stay text.
          sed 's/^/    /' "$RUNNER_TEMP/changes.txt" > "$RUNNER_TEMP/body.md"
          git -c user.name=promote -c user.email=promote@users.noreply.github.com commit --quiet --message "$title"
          git push --quiet --force origin "HEAD:refs/heads/$BRANCH"
          if [ -n "$open" ]; then
            gh pr edit "$open" --title "$title" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head "$BRANCH" --title "$title" --body-file "$RUNNER_TEMP/body.md"
          fi

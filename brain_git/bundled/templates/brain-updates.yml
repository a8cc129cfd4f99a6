name: Brain updates

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: write
  pull-requests: write

concurrency: brain-updates

jobs:
  update:
    runs-on: ubuntu-latest
    steps:
      # GitHub holds back the workflows of a pull request that its own token opened.
      # To have them run, put another token in the secret BRAIN_TOKEN.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          token: ${{ secrets.BRAIN_TOKEN || github.token }}

      - uses: actions/cache@v5
        with:
          path: ${{ runner.temp }}/git-brain-packages
          key: git-brain-updates-${{ hashFiles('.github/workflows/brain-updates.yml') }}

      - name: Install git brain
        env:
          URL: $url
          REF: $ref
          # A private copy of git brain is read with BRAIN_TOKEN. Git offers it to GitHub alone.
          TOKEN: ${{ secrets.BRAIN_TOKEN || github.token }}
          GIT_CONFIG_COUNT: 1
          GIT_CONFIG_KEY_0: credential.${{ github.server_url }}.helper
          GIT_CONFIG_VALUE_0: '!printf "%s\n" username=x-access-token "password=$TOKEN" #'
        run: |
          cd "$RUNNER_TEMP"
          git clone --quiet --no-checkout -- "$URL" source
          git -C source checkout --quiet "$REF" --
          python3 -m venv git-brain
          git-brain/bin/pip install --quiet --disable-pip-version-check \
            --cache-dir git-brain-packages --constraint source/constraints.txt ./source
          echo "$RUNNER_TEMP/git-brain/bin" >>"$GITHUB_PATH"

      - name: Update the skills, and open a pull request
        env:
          GH_TOKEN: ${{ secrets.BRAIN_TOKEN || github.token }}
          BRANCH: brain-updates/${{ github.ref_name }}
          BOT: 41898282+github-actions[bot]@users.noreply.github.com
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "$BOT"
          base=$(git rev-parse HEAD) body=$RUNNER_TEMP/body.md status=0
          # A skill that cannot be updated fails the job at the end, and holds back no other.
          git brain update >"$RUNNER_TEMP/report" 2>&1 || status=$?
          # The report quotes strangers, so it is shown as code and never starts a line.
          head -c 30000 "$RUNNER_TEMP/report" | tr '\r' '\n' | sed 's/^/    | /' | tee "$body"
          if [ "$(git rev-parse HEAD)" = "$base" ]; then exit "$status"; fi

          old=$(git rev-parse --quiet --verify "refs/remotes/origin/$BRANCH" || true)
          if [ -n "$old" ] && git log --no-merges --format=%ce "$base..$old" | grep -qvxF "$BOT"; then
            echo "::error::$BRANCH has someone's own commits; merge or delete it, then run this again"
            exit 1
          fi
          if [ -z "$old" ] || ! git diff --quiet "$old" HEAD; then
            git push --force-with-lease="$BRANCH:$old" origin "HEAD:refs/heads/$BRANCH"
          fi
          title=$(git log -1 --format=%s)
          open=$(gh pr list --head "$BRANCH" --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          if [ -n "$open" ]; then
            gh pr edit "$open" --title "$title" --body-file "$body"
          else
            gh pr create --base "$GITHUB_REF_NAME" --head "$BRANCH" --title "$title" --body-file "$body"
          fi
          exit "$status"

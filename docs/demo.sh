#!/bin/sh
# The main job, offline, in a scratch repository that is left behind to look at.
set -eu

scratch=$(mktemp -d "${TMPDIR:-/tmp}/git-brain-demo.XXXXXX")
export GIT_CONFIG_GLOBAL=/dev/null GIT_PAGER=cat XDG_CACHE_HOME="$scratch/cache"
export GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.invalid
export GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.invalid

say() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$1"; eval "$1" 2>&1; }

# A registry is any git repository with skills in it.
git init -q -b main "$scratch/registry"
mkdir "$scratch/registry/release-notes"
cat > "$scratch/registry/release-notes/SKILL.md" <<'SKILL'
---
name: release-notes
description: Write release notes from the git log.
version: 1.0.0
---

Group the commits since the last tag by what they mean to a user.
SKILL
git -C "$scratch/registry" add .
git -C "$scratch/registry" commit -q -m "Add release-notes"

git init -q -b main "$scratch/shop"
cd "$scratch/shop"

say "Start a brain"
run "git brain init"

say "Install a skill: one commit, with a tag"
run "git brain install release-notes --from ../registry"

say "Record a belief, then change it: the truth and the reason land together"
run "git brain create-page --id queue --category decision --title 'The job queue' --truth 'Jobs go through Redis.'"
run "echo 'Jobs go through Postgres.' | git brain update-truth --id queue --summary 'One fewer service to run'"
run "git brain read-page queue"

say "The hook blocks a broken link"
run "echo 'See [[load-forecast]].' >> brain/stack.md"
if run "git commit -am 'Link to the forecast'"; then
    echo "The hook let a broken link through." >&2
    exit 1
fi
run "git restore brain/stack.md"

say "Every operation is a commit"
run "git log --oneline --decorate"

printf '\nThe repository is in %s\n' "$scratch/shop"

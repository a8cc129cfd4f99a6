#!/bin/sh
# The README's first example, offline, in a sample repository that is left behind to look at.
set -eu

scratch=$(mktemp -d "${TMPDIR:-/tmp}/git-brain-demo.XXXXXX")
# `init` looks for agents in the home folder, and git reads its config there.
export HOME="$scratch" XDG_CONFIG_HOME="$scratch/config" XDG_CACHE_HOME="$scratch/cache"
export GIT_CONFIG_GLOBAL=/dev/null GIT_PAGER=cat
export GIT_AUTHOR_NAME=You GIT_AUTHOR_EMAIL=you@example.invalid
export GIT_COMMITTER_NAME=You GIT_COMMITTER_EMAIL=you@example.invalid

say() { printf '\n# %s\n' "$1"; }
run() { printf '$ %s\n' "$1"; eval "$1" 2>&1; }

sh "$(dirname "$0")/sample.sh" "$scratch"
cd "$scratch/shop"

say "Ask why a function is as it is. This needs no set-up."
run "git brain why src/jobs.py::retry"

say "Make a brain, and write the lesson down. Each command makes one commit."
run "git brain init"
run 'git brain create-page --category decision --title Retries --covers src/jobs.py::retry \
    --truth "A job is tried only twice, because each retry can charge the card again."'

say "Someone brings the ten retries back. git brain names the page that is now in doubt."
run "git cherry-pick ab592b8 > /dev/null"
run "git brain stale"

printf '\nThe repository is in %s\n' "$scratch/shop"
printf 'In one of your own, try: git brain why FILE\n'

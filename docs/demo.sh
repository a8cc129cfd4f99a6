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

ten_tries="perl -pi -e 's/range\\(2\\)/range(10)/' src/jobs.py"

say "Someone makes a failed job retry ten times. check knows of it, with no set-up and no page."
run "$ten_tries"
run "git brain check"
run "git restore src/jobs.py"

say "Make a brain, and write the lesson down with a rule. Each command makes one commit."
run "git brain init"
run "git brain create-page --category decision --title Retries --covers src/jobs.py::retry \\
    --require 'range(2)' \\
    --truth \"A job is tried only twice, because each retry can charge the card again.\""

say "Now the ten retries cannot be committed."
run "$ten_tries"
if run 'git commit -qam "Retry more often"'; then
    echo "the rule did not stop the commit" >&2
    exit 1
fi

printf '\nThe repository is in %s\n' "$scratch/shop"
printf 'In one of your own, try: git brain check main, or git brain why FILE\n'

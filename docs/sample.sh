#!/bin/sh
# Make the two repositories that the guides and the demo use, in a folder that you name:
# `shop` has a little code with a history, and `toolbox` offers two skills and a plugin.
set -eu

mkdir -p "${1:?usage: sh docs/sample.sh FOLDER}"
cd "$1"
mkdir shop toolbox

# commit DAY SUBJECT [BODY]. The author and the times are fixed, so the ids are the same everywhere.
commit() {
    git add .
    GIT_AUTHOR_NAME=Sample GIT_AUTHOR_EMAIL=sample@example.invalid GIT_AUTHOR_DATE="$1T12:00:00Z" \
    GIT_COMMITTER_NAME=Sample GIT_COMMITTER_EMAIL=sample@example.invalid \
    GIT_COMMITTER_DATE="$1T12:00:00Z" git commit -q --no-gpg-sign -m "$2" -m "${3:-}"
}

# write_jobs TRIES
write_jobs() {
    cat > src/jobs.py <<PYTHON
def enqueue(db, job):
    db.execute("INSERT INTO jobs VALUES (?)", job)


def retry(job):
    for _ in range($1):
        if job.run():
            return
PYTHON
}

cd shop
git init -q -b main --object-format=sha1
mkdir src
echo 'stripe==11.4.1' > requirements.txt
printf '# Checkout\n\nCustomers pay through Stripe. A paid order is shipped once.\n' > spec.md
write_jobs 2
commit 2026-03-02 "Add the job queue"
write_jobs 10
commit 2026-04-13 "Retry failed jobs ten times"
write_jobs 2
commit 2026-04-15 'Revert "Retry failed jobs ten times"' "This reverts commit $(git rev-parse HEAD).

A payment that timed out had often gone through, so each retry charged the card again."

cd ../toolbox
git init -q -b main --object-format=sha1
mkdir -p skills/release-notes skills/notify plugins/tidy/.claude-plugin plugins/tidy/commands \
    plugins/tidy/hooks
cat > skills/release-notes/SKILL.md <<'SKILL'
---
name: release-notes
description: Write release notes from the git log.
version: 1.0.0
---

Read the log.

Group the changes by feature.
SKILL
cat > skills/notify/SKILL.md <<'SKILL'
---
name: notify
description: Post a message to the team's chat.
version: 1.0.0
parameters:
  - name: channel
    required: true
---

Post one line to the channel.
SKILL
echo '{"name": "tidy", "version": "1.0.0", "description": "Format the code after each turn."}' \
    > plugins/tidy/.claude-plugin/plugin.json
echo 'Format the files that changed.' > plugins/tidy/commands/tidy.md
echo '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "ruff format"}]}]}}' \
    > plugins/tidy/hooks/hooks.json
commit 2026-05-04 "Add two skills and a plugin"

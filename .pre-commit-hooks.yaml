# Each hook always runs and reads the staged index itself: a `files:` filter would skip a commit
# that only deletes a page.
- id: brain-reindex
  name: brain index is up to date
  description: Rewrites a stale index of pages and fails, so that you can stage it.
  entry: git-brain hook reindex
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: brain-lint-links
  name: brain links resolve
  description: Blocks a commit that breaks a link.
  entry: git-brain hook lint-links
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: brain-doctor
  name: brain is sound
  description: Blocks a commit that breaks a page, rewrites a timeline or brings in a secret.
  entry: git-brain hook doctor
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: brain-check
  name: code repeats no known mistake
  description: Blocks code that breaks a page's rule, and warns of an undone commit or a lost name.
  entry: git-brain hook check
  language: python
  always_run: true
  pass_filenames: false
  verbose: true  # The framework would hide the warnings of a hook that passes.
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: brain-research-gate
  name: brain research gate
  description: Blocks a commit while the latest research report holds a risk at the threshold.
  entry: git-brain research gate
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, manual]
  minimum_pre_commit_version: "3.2.0"

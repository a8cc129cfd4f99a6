name: git brain
description: Check a change to code against the brain's rules and git's history, and check the brain itself.
branding:
  icon: git-commit
  color: purple

inputs:
  working-directory:
    description: Where the repository is checked out.
    default: .
  strict:
    description: With "true", a warning fails the job too.
    default: "false"
  research-gate:
    description: >-
      Also fail on a risk of this level or above in the latest research report:
      critical, high, medium or low. Empty leaves the gate off.
    default: ""
  python:
    description: The Python to install git brain with. It must be 3.11 or newer.
    default: python3

runs:
  using: composite
  steps:
    - name: Name the cache of packages
      id: packages
      shell: bash
      run: echo "key=$(git hash-object "$GITHUB_ACTION_PATH/constraints.txt")" >>"$GITHUB_OUTPUT"

    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/git-brain-packages
        key: git-brain-${{ runner.os }}-${{ runner.arch }}-${{ steps.packages.outputs.key }}

    # An environment of its own leaves the job's Python and its packages as they are.
    - name: Install git brain
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        if ! "$PYTHON" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error::git brain needs Python 3.11 or newer; run actions/setup-python first"
          exit 1
        fi
        "$PYTHON" -I -m venv "$RUNNER_TEMP/git-brain"
        "$RUNNER_TEMP/git-brain/bin/pip" install --quiet --disable-pip-version-check \
          --cache-dir "$RUNNER_TEMP/git-brain-packages" \
          --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
        mkdir -p "$RUNNER_TEMP/git-brain/only"
        ln -sf ../bin/git-brain "$RUNNER_TEMP/git-brain/only/git-brain"
        echo "$RUNNER_TEMP/git-brain/only" >>"$GITHUB_PATH"

    - name: Check the brain
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STRICT: ${{ inputs.strict }}
        RESEARCH_GATE: ${{ inputs.research-gate }}
      run: |
        set --
        case $STRICT in
          true | True | TRUE) set -- --strict ;;
          false | False | FALSE | "") ;;
          *) echo "::error::the input strict must be true or false"; exit 2 ;;
        esac
        if [ -n "$RESEARCH_GATE" ]; then set -- "$@" "--research-gate=$RESEARCH_GATE"; fi
        PATH="$RUNNER_TEMP/git-brain/only:$PATH" git brain ci "$@"

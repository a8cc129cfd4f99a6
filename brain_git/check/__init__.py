"""`check`: a change to code, judged against what the repository knows.

    diff       The change as the checks see it: files, their texts, and the lines that differ
    changes    Makes one of the uncommitted work, the index, a range, or an edit that is proposed
    files      Reads its files, up to the limits, and pairs those that were renamed
    run        Lists the checks and runs them. `Check` is the outcome
    in_time    Gives a hook its time limit
    on_commit  What a commit hook runs
    branch     A branch's findings and lessons together, for `review`
    lessons    What a piece of work has learned that no page says. It is a request, not a check

Each check is a file with a function `find`, from a `Diff` to findings. Nothing here writes.
"""

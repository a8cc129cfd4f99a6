POOL = '''\
def size():
    """Count the workers, of which the database admits only eight."""
    # One is kept free, because the health check needs a connection too.
    return 7
'''
SQUASH = """\
Shrink the pool (#12)

* wip

* fix the formatting of everything

* keep the pool small

Otherwise the database refuses the ninth worker. Fixes #216.
"""


def commits(box, *args):
    return box.run(*args, "--commits", "--json").json


def quoted(commit):
    return {quote["source"]: quote["text"] for quote in commit["quotes"]}


def test_the_reason_is_quoted_from_what_the_commit_added(repo):
    repo.git("remote", "add", "origin", "https://me:hunter2@github.com/acme/shop.git")
    repo.commit({"CHANGES.md": "- An older entry about the pool.\n", "pool.py": "import os\n"})
    log = (
        "\ufeff- Logins no longer time\r\n  out under load.\r\n- An older entry about the pool.\r\n"
    )
    repo.commit({"CHANGES.md": log, "pool.py": POOL}, SQUASH)
    [why] = commits(repo, "why", "pool.py:4", "-n", "1")
    assert quoted(why) == {
        "message": "Otherwise the database refuses the ninth worker. Fixes #216.",
        "changelog": "Logins no longer time out under load.",
        "comment": "One is kept free, because the health check needs a connection too.",
        "docstring": "Count the workers, of which the database admits only eight.",
    }
    assert why["links"] == [f"https://github.com/acme/shop/issues/{n}" for n in (12, 216)]
    shown = repo.run("search", "--commits", "pool health check", "-n", "1").out
    assert "comment in pool.py: One is kept free" in shown
    assert not any(word in shown for word in ("wip", "formatting", "older entry", "hunter2"))

    test = "it('rejects a backslash in the path', () => {})\n"
    repo.commit({"serve.ts": "check(path)\n", "serve.test.ts": test}, "Merge commit from fork")
    [fix] = commits(repo, "why", "serve.ts")
    assert quoted(fix) == {"test": "rejects a backslash in the path"}

    bare = repo.clone(repo.path.parent / "bare.git", "--bare")
    assert commits(bare, "why", "serve.ts") == commits(bare, "why", "serve.ts:1") == [fix]
    assert commits(bare, "search", "backslash")[0]["commit"] == fix["commit"]
    assert not bare.run("why", "serve.ts").err
    assert "not in the work tree" in bare.run("init", status=1).err


def test_what_was_undone_by_hand_is_marked_and_is_no_lead(repo):
    plain = 'def origin(request):\n    return "*"\n'
    echo = plain.replace(
        "    ret", "    if request.credentials:\n        return request.origin\n    ret"
    )
    why = "Browsers reject a wildcard with credentials, so the origin must be sent back to them."
    repo.commit({"cors.py": plain}, "Allow any origin")
    tried = repo.commit({"cors.py": echo}, f"Reflect the origin\n\n{why}")
    fix = repo.commit({"cors.py": plain}, "Security release\n\nAny site could read the replies.")
    repo.commit({"a.py": "a\n"}, f'Add a\n\n* a\n\n* Revert "b"\n\nThis reverts commit {"1" * 40}.')
    [hit] = commits(repo, "search", "wildcard")
    assert (hit["commit"], hit["reverted_by"]) == (tried, fix)
    assert quoted(hit)["undoing"].endswith("Security release · Any site could read the replies.")
    leads = repo.library.recall.leads()
    assert ([lead.commit for lead in leads.reverts], leads.explained) == ([tried], [])

    repo.write("cors.py", echo)
    repo.git("add", "cors.py")
    assert commits(repo, "why", "--staged")[0]["commit"] == fix
    repo.commit(message="Reflect it after all")
    assert commits(repo, "search", "wildcard")[0]["reverted_by"] is None

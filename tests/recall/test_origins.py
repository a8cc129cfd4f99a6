import pytest

CODE = """\
def fetch(address):
    return download(address, timeout=30, label='remote file')


def store(record):
    return database.insert_unless_present(record)
"""


def subjects(box, *args):
    return [row["subject"] for row in box.run("why", "--commits", "--json", *args).json]


def test_why_gives_the_commits_of_a_file_a_line_and_a_symbol(repo):
    repo.commit({"net.py": CODE}, "Add the client")
    repo.replace("net.py", "30", "90")
    repo.commit(message="Wait longer\n\nThe mirror is slow, because it builds on demand.")
    repo.replace("net.py", "(record)\n", "(record, flush=True)\n")
    repo.commit(message="Flush")
    repo.replace("net.py", "'remote file')", '\n        "remote file",\n    )')
    repo.commit(message="Satisfy the checker")
    repo.replace("net.py", "download(", "web.download(")
    listed = repo.commit(message="Qualify names")
    repo.git("mv", "net.py", "src/client.py")
    repo.commit({".git-blame-ignore-revs": f"\ufeff# Noise\r\n{listed[:12].upper()}\r\n"}, "Move")
    repo.git("config", "blame.ignoreRevsFile", "missing")
    assert set(subjects(repo, "src/client.py")) == {"Wait longer", "Flush", "Add the client"}
    assert subjects(repo, "src/client.py::fetch") == ["Wait longer", "Add the client"]
    assert subjects(repo, "src/client.py:8") == ["Flush", "Add the client"]
    assert subjects(repo, "src/client.py:2", "-n", "1") == ["Wait longer"]
    assert subjects(repo, "net.py:2", "--at", "HEAD~4") == ["Wait longer", "Add the client"]
    assert "Move" not in subjects(repo, "net.py")
    assert "  The mirror is slow, because" in repo.run("why", "src/client.py").out
    assert "did you mean fetch" in repo.run("why", "src/client.py::fetc", status=1).err
    assert "has 8 lines" in repo.run("why", "src/client.py:99").err
    # Lines are those on disk, and code is followed into another file.
    text = repo.read("src/client.py")
    kept, moved = text.split("\n\n\n")
    repo.commit({"src/client.py": kept + "\n", "src/db.py": moved}, "Split the client")
    repo.write("src/db.py", f"import os\n{moved}")
    assert subjects(repo, "src/db.py:3")[0] == "Flush"
    assert subjects(repo, "src/db.py:1") == []
    assert "Start" in subjects(repo, "src")


def test_a_line_or_a_symbol_narrows_the_pages(brain):
    brain.commit({"net.py": CODE}, "Add the client")
    for id, anchor in {"all": "net.py", "get": "net.py::fetch", "put": "net.py::store"}.items():
        brain.write(f"brain/pages/{id}.md", f"---\ncovers: ['{anchor}']\n---\nIt holds.\n")
    brain.write("brain/pages/told.md", "See `net.py::store`.\n")

    def pages(target):
        return [page.id for page in brain.library.recall.why(target)]

    assert pages("net.py::fetch") == pages("net.py:2") == ["get", "all"]
    assert pages("net.py#L5-L6") == ["put", "all", "told"]
    assert pages("net.py") == ["get", "put", "all", "told"]
    text = brain.run("why", "net.py:2").out
    assert text.index("covers net.py::fetch") < text.index("Add the client")


def test_leads_are_reverts_reasons_and_uncovered_code(tied):
    reason = "The old loop starved small jobs, because large ones were always taken first."
    fair = tied.commit({"src/app.py": "1\n", "src/jobs/queue.py": "1\n"}, f"Be fair\n\n{reason}")
    tied.commit({"src/app.py": "2\n", "README.md": "2\n"}, f"Go fast\n\n{reason}")
    tied.git("revert", "--no-edit", "HEAD")
    revert = tied.head
    tied.git("mv", "src/app.py", "app.py")
    tied.write("LICENSE.MIT", "Free.\n")
    tied.commit()
    leads = tied.run("why", "--leads", "--json").json
    assert [commit["commit"] for commit in leads["reverts"]] == [revert]
    assert [commit["commit"] for commit in leads["explained"]] == [fair]
    assert leads["uncovered"] == [{"path": "app.py", "commit_count": 5}]
    assert "app.py  5 commits" in tied.run("why", "--leads").out


def test_a_file_that_the_clone_has_lost_stops_nothing(brain):
    brain.commit({"dump.bin": "heap\n" * 9}, "Keep a dump")
    lost = brain.git("rev-parse", "HEAD:dump.bin")
    (brain / "dump.bin").unlink()
    brain.commit({"net.py": "text\n" * 9}, "Add the client")
    (brain / f".git/objects/{lost[:2]}/{lost[2:]}").unlink()
    assert "Add the client" in brain.run("why", "net.py").out
    assert "Keep a dump" in brain.run("why", "dump.bin").out
    assert "Keep a dump" in brain.run("search", "--commits", "dump").out


@pytest.mark.parametrize(
    ("date", "day"),
    [
        ("1700000000000 +0000", "2023-11-14"),
        ("253402300799 -1200", "1978-01-11"),
        ("99999999999999999999 +0000", "1970-01-01"),
        ("-5 +0000", "1970-01-01"),
        ("0 +1400", "1970-01-01"),
        ("", "1970-01-01"),
    ],
)
def test_an_odd_date_stops_no_reader_of_history(repo, date, day):
    repo.write("src/app.py", "imported\n")
    repo.git("add", "-A")
    who = f"A <a@example.invalid> {date}"
    head = f"tree {repo.git('write-tree')}\nparent {repo.head}\nauthor {who}\ncommitter {who}\n"
    store = ["hash-object", "-t", "commit", "-w", "--literally", "--stdin"]
    repo.git("update-ref", "HEAD", repo.git(*store, stdin=f"{head}\nImport the queue\n"))
    assert f"{day} A" in repo.run("why", "src/app.py").out
    assert f"{day} A" in repo.run("search", "--commits", "queue").out
    repo.run("why", "--leads")

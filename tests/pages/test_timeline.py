import pytest

from brain_git.formats import sameness


@pytest.fixture
def story(brain, clock, monkeypatch, prepared):
    """Three commits on three days, the last by another author."""

    def write_story(brain):
        clock("2026-06-01T09:00:00+02:00")
        brain.create_page("queue", "Jobs go through Redis.")
        clock("2026-06-10T23:30:00+02:00")
        brain.create_page("cache")
        clock("2026-06-20T09:00:00+02:00")
        monkeypatch.setenv("GIT_AUTHOR_NAME", "editor")
        why = [
            "--summary",
            "Lost jobs",
            "--reverses",
            "Jobs go through Redis.",
            "--source",
            "review",
        ]
        brain.run("update-truth", "--id", "queue", *why, stdin="Postgres holds them.")
        monkeypatch.delenv("GIT_AUTHOR_NAME")
        clock("2026-06-22T12:00:00+02:00")

    return prepared(brain, write_story)


def days(brain, *flags):
    return [event["time"][8:10] for event in brain.run("timeline", "--json", *flags).json]


def credits(brain, id=None):
    return [event.commit for event in brain.library.recall.timeline(id)]


def test_what_was_reversed_by_whom_and_in_which_commit(story):
    assert story.run("timeline", "--kind", "Reversal", "--json").json == [
        {
            "page": "queue",
            "time": "2026-06-20T09:00:00+02:00",
            "kind": "reversal",
            "summary": "Lost jobs",
            "source": "review",
            "affects": ["queue"],
            "reverses": "Jobs go through Redis.",
            "reinstates": "",
            "path": "brain/pages/queue.md",
            "commit": story.head,
            "author": "editor",
        }
    ]
    assert story.run("timeline", "-n", "1").out.splitlines() == [
        f"2026-06-20 09:00  reversal  queue  {story.head[:7]} editor",
        "  Lost jobs",
        "  reverses: Jobs go through Redis.",
        "  source: review",
    ]


def test_periods_take_whole_days_and_any_spelling(story):
    assert days(story) == ["01", "10", "20"]
    assert days(story, "queue") == ["01", "20"]
    assert days(story, "--since", "10 June 2026", "--until", "2026/6/10") == ["10"]
    assert days(story, "--since", "1w") == ["20"]
    assert days(story, "--until", "2026-06-10 12:00") == ["01"]
    assert days(story, "--at", "HEAD~1") == ["01", "10"]
    assert "ambiguous" in story.run("timeline", "--since", "03/04/2026", status=2).err
    assert "swap" in story.run("timeline", "--since", "today", "--until", "3d", status=2).err
    assert "use one of" in story.run("timeline", "--kind", "reversed", status=2).err
    assert "did you mean queue" in story.run("timeline", "qeueu", status=1).err


def test_credit_survives_a_rename_and_a_restored_entry(story):
    first, _, last = credits(story)
    assert [first, last] == story.git("rev-parse", "HEAD~2", "HEAD").split()
    text = story.read("brain/pages/queue.md")
    story.commit({"brain/pages/queue.md": text[: text.rindex("\n- time")]})
    story.commit({"brain/pages/queue.md": text})
    story.run("rename-page", "queue", "jobs")
    assert credits(story, "jobs")[:2] == [first, last]


def test_no_commit_is_credited_falsely(story, tmp_path):
    shallow = story.clone(tmp_path / "shallow", "--depth", "2")
    assert credits(shallow) == [None, None, story.head]
    story.run("append-timeline", "--id", "cache", "--kind", "note", "--summary", "x", "--no-commit")
    assert credits(story)[-1] is None


def test_other_tools_entries_are_read(brain):
    entries = (
        "- **2026-04-07** | Met the team\n- **2026-03** | Founded\n\n"
        "- time: someday\n  kind: rumour\n  summary: - not YAML\n"
    )
    brain.write(
        "brain/pages/firm.md", f"\ufeffA firm.\n\n## timeline\n\n{entries}".replace("\n", "\r\n")
    )
    events = brain.library.recall.timeline()
    assert [(event.kind, event.summary) for event in events] == [
        ("rumour", "- not YAML"),
        ("note", "Founded"),
        ("note", "Met the team"),
    ]
    assert len(brain.run("timeline", "--kind", "rumour", "--json").json) == 1
    run = brain.run("timeline", "--until", "2026-03-31", "--json")
    assert [event["summary"] for event in run.json] == ["Founded"]
    assert "1 entry" in run.err


def test_each_commit_to_a_long_timeline_costs_only_the_entries_that_it_added(brain, monkeypatch):
    stream, entries = "", ""
    for n in range(100):
        entries += f"\n- time: 2026-01-01T00:{n // 60:02}:{n % 60:02}\n  summary: Entry {n}\n"
        text = f"---\nupdated: {n}\n---\nVersion {n}.\n\n## Timeline\n{entries}"
        stream += f"commit refs/heads/long\ncommitter T <t@example.invalid> {n} +0000\ndata 0\n"
        stream += f"M 100644 inline brain/pages/long.md\ndata {len(text)}\n{text}"
    brain.git("fast-import", "--quiet", stdin=stream)
    brain.git("switch", "-q", "long")
    read, essence = [], sameness.essence
    monkeypatch.setattr(sameness, "essence", lambda entry: read.append(entry) or essence(entry))
    assert credits(brain, "long") == brain.git("rev-list", "--reverse", "HEAD").split()
    assert len(read) == 200


def test_an_entry_that_is_lengthened_or_put_in_between_belongs_to_that_commit(brain):
    def save(*entries):
        return brain.commit({"brain/pages/a.md": "A.\n\n## Timeline\n\n" + "\n".join(entries)})

    one, two, three, four = (f"- 2026-01-0{n}: Entry {n}" for n in range(1, 5))
    first = save(one, three)
    lengthened = save(one, three + " and more", four)
    between = save(one, two, three + " and more", four)
    assert credits(brain, "a") == [first, between, lengthened, lengthened]


def test_a_reversed_claim_about_git_brain_is_shown(brain):
    brain.create_page("ci", "git brain runs in CI.")
    why = ["--summary", "Too slow", "--reverses", "git brain runs in CI."]
    brain.run("update-truth", "ci", "--truth", "The hook is enough.", *why)
    assert "  reverses: git brain runs in CI." in brain.run("timeline").out.splitlines()

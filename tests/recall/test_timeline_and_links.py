import pytest


@pytest.fixture
def story(brain, clock, monkeypatch):
    """Three commits on three days, the last by another author."""
    clock("2026-06-01T09:00:00+02:00")
    brain.create_page("queue", "Jobs go through Redis.")
    clock("2026-06-10T23:30:00+02:00")
    brain.create_page("cache")
    clock("2026-06-20T09:00:00+02:00")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "editor")
    why = ["--summary", "Lost jobs", "--reverses", "Jobs go through Redis.", "--source", "review"]
    brain.run("update-truth", "--id", "queue", *why, stdin="Postgres holds them.")
    monkeypatch.delenv("GIT_AUTHOR_NAME")
    clock("2026-06-22T12:00:00+02:00")
    return brain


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


def test_links_out_and_in_are_the_real_ones(brain):
    files = {
        "pages/hub": "# Hub\n[[Leaf|the leaf]], [[leaf#top]], [[gone]], `[[quoted]]`, [[hub]]",
        "pages/leaf": "# Leaf\n\nBack to [the hub](hub.md).",
        "pages/quoted": "```\n[[hub]]\n```\n\n## Timeline\n\n- 2026-01-01: see [[hub]]",
        "stack": "# Tech stack\nSee [[hub]].",
    }
    for name, text in files.items():
        brain.write(f"brain/{name}.md", text)
    links = brain.library.recall.links("hub")
    assert [(end.id, end.status) for end in links.outgoing] == [
        ("leaf", "active"),
        ("gone", "missing"),
    ]
    assert [(end.id, end.line) for end in links.incoming] == [("leaf", 3), ("stack", 2)]
    assert brain.run("links", "stack").out == "out  hub  Hub\n"
    assert brain.run("links", "quoted").out == "(no links out or in)\n"
    brain.run("links", "nowhere", status=1)


def test_links_tell_namesakes_apart(personal):
    personal.write("wiki/people/atlas.md", "A person.")
    personal.write("wiki/projects/atlas/index.md", "A project.")
    personal.write("wiki/projects/atlas/plan.md", "Part of [it](index.md).")
    personal.write("wiki/people/editor.md", "Knows [[people/atlas]].")
    recall = personal.library.recall
    assert [end.id for end in recall.links("people/atlas").incoming] == ["editor"]
    assert [end.id for end in recall.links("projects/atlas").incoming] == ["plan"]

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


def test_a_rename_names_the_files_with_links_that_it_does_not_mend(brain):
    brain.create_page("queue")
    stranded = {
        ".claude/skills/ship/SKILL.md": "Read [[queue]] first.\n",
        "AGENTS.md": "@brain/pages/queue.md\n",
        "brain/state/plan.md": "See [it](../pages/queue.md).\n",
        "docs/use.md": "See [it](../brain/pages/queue.md).\n",
        "src/CLAUDE.md": "See [it](../brain/pages/queue.md#why).\n",
    }
    brain.write("brain/boot/skills.yaml", "documents: [docs]\n")
    brain.commit(stranded | {"README.md": "A queue, and [one](src/queue.md).\n"})
    said = brain.run("rename-page", "queue", "jobs").err
    assert f"correct the old name or path by hand in {', '.join(stranded)}\n" in said
    assert {path: brain.read(path) for path in stranded} == stranded
    assert "by hand" not in brain.run("rename-page", "jobs", "tasks").err

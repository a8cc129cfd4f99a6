TRUTH = "Background jobs go through Postgres, so that a job commits together with its data."


def test_a_new_page_that_says_much_the_same_is_made_with_a_warning(brain):
    for n in range(20):
        brain.write(f"brain/pages/a{n}.md", f"---\ntitle: Minutes {n}\n---\nWe met in room {n}.\n")
    brain.write("brain/pages/queue.md", f"---\ntitle: The job queue\n---\n{TRUTH}\n")
    brain.write("brain/pages/cache.md", "---\ntitle: 缓存\n---\n缓存按最近使用时间淘汰旧的图片。\n")
    brain.write("brain/pages/old.md", "---\ntitle: Billing rules\nstatus: archived\n---\nNone.\n")

    def warned(title, truth):
        made = brain.library.pages.create(title=title, category="decision", truth=truth, id="new")
        assert made.commit
        brain.git("reset", "--keep", "HEAD~")
        return [note.split()[0] for note in made.notes if "the same subject" in note]

    assert warned("Workers", "A background job commits with its data: jobs use Postgres.") == [
        "queue"
    ]
    assert warned("Job queues", None) == ["queue"]
    assert warned("图片", "旧的图片按最近使用时间淘汰。") == ["cache"]
    assert warned("Backups", "Postgres is dumped each night, and the data is kept a month.") == []
    assert warned("Minutes 21", None) == warned("Billing rules", None) == []

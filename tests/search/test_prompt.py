import sqlite3

from brain_git.search import index
from brain_git.store.database import FILE_NAME

PAGES = {
    "queue": ("The job queue", "Jobs go through Postgres. `claimNextBatch` locks rows. Run tests."),
    "fatture": ("Numerazione delle fatture", "Le fatture hanno un numero progressivo per anno."),
    "cache": ("缓存淘汰策略", "缓存按最近使用时间淘汰，修改代码后要运行测试。"),
}
PASTED = "```js\n" + "const rows = await fetchAll(postgres, queue, job);\n" * 400


def fill(brain):
    for name, (title, truth) in PAGES.items():
        brain.write(f"brain/pages/{name}.md", f"---\ntitle: {title}\n---\n{truth}\n")


def fitting(brain, prompt):
    return [fit.id for fit in brain.library.recall.fitting(prompt)]


def test_a_prompt_gets_the_page_that_it_is_about_and_others_get_nothing(brain):
    fill(brain)
    for prompt, pages in {
        "Move the job queue to Redis": ["queue"],
        "Lovely weather in Lisbon this autumn. Is the job queue durable? Reply briefly.": ["queue"],
        f"Why does this hang?\n{PASTED}claimNextBatch(db);\n```": ["queue"],
        "Cambia la numerazione delle fatture": ["fatture"],
        "缓存淘汰得太快了，帮我看看": ["cache"],
        f"Tidy this\n{PASTED}```": [],
        "Run the tests and fix the code": [],
        "Sort the rows of this spreadsheet by surname": [],
        "修改代码后运行测试": [],
        "": [],
        '"\0 \udc80 * NEAR(': [],
    }.items():
        assert fitting(brain, prompt) == pages, prompt[:50]
    [fit] = brain.library.recall.fitting("numerazione delle fatture")
    assert (fit.title, fit.summary) == PAGES["fatture"]
    brain.write("brain/pages/old.md", "---\ntitle: Job queue\nstatus: archived\n---\nRedis.\n")
    brain.write(".claude/skills/jobs/SKILL.md", "---\ndescription: The job queue, Redis\n---\n")
    assert fitting(brain, "Move the job queue to Redis") == ["queue"]


def test_a_prompt_waits_for_no_large_build_and_no_other_process(brain, monkeypatch):
    fill(brain)
    monkeypatch.setattr(index, "_QUICK_FILES", 2)
    assert fitting(brain, "the job queue") == []
    brain.run("search", "anything")
    assert fitting(brain, "the job queue") == ["queue"]
    other = sqlite3.connect(brain.path / ".git/brain" / FILE_NAME)
    other.execute("BEGIN IMMEDIATE")
    assert fitting(brain, "the job queue") == []
    other.close()

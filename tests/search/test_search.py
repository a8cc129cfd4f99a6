import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from brain_git import UsageError
from brain_git.formats import words
from brain_git.search.index import passages
from tests.search.pages import FILLER, fill, found, page


def test_json_has_the_page_a_score_and_a_snippet(brain):
    brain.create_page("queue", f"{FILLER * 30}Jobs go through **Postgres**.", "--tags", "jobs")
    [hit] = brain.run("search", "postgres", "--json").json
    assert hit.pop("score") > 0
    assert hit == {
        "id": "queue",
        "title": "Queue",
        "category": "decision",
        "status": "active",
        "tags": ["jobs"],
        "path": "brain/pages/queue.md",
        "snippet": "Jobs go through Postgres.",
        "matched": ["Postgres"],
        "where": "current",
        "via": None,
        "is_global": False,
    }
    assert brain.run("search", "postgres").out == "queue  Queue\n  Jobs go through Postgres.\n"
    assert "nothing matches" in brain.run("search", "kafka").out


def test_words_are_found_however_they_are_spelled(brain):
    fill(
        brain,
        stems="The workers are retrying.",
        irregular="We chose the blue one.",
        accents=unicodedata.normalize("NFD", "Un café à Zürich."),
        chinese="我们提高了召回率和速度。",
        apart="他回家以后召开会议。",
        japanese="データベースは東京にあります。",
        cpp="Written in C++ by O'Brien.",
        c="Written in C, plainly.",
        camel="It calls parseHeaderLine once.",
        longer="PostgreSQL runs it.",
        dated="Signed on 2026-06-22.",
        victory="She won it.",
        refusal="She won't.",
        italian="Una frase sola.",
        hindi="यह भाषा है।",
        letters="भेष और भूषण",
        arabic="هذا كِتَاب جديد",
    )
    expected = {
        "retries": "stems",
        "choose": "irregular",
        "CAFE": "accents",
        "zürich": "accents",
        "召回": "chinese",
        "为什么要提高速度？": "chinese",
        "東京": "japanese",
        "ＣＡＦＥ": "accents",
        "c++": "cpp",
        "o'brien": "cpp",
        "header": "camel",
        "parseheaderline": "camel",
        "postgres": "longer",
        "22 June 2026": "dated",
        "frasi": "italian",
        "win": "victory",
        "भाषा": "hindi",
        "كتاب": "arabic",
    }
    recall = brain.library.recall
    hits = {query: recall.search(query) for query in expected}
    assert {q: [hit.id for hit in hits[q]] for q in hits} == {q: [id] for q, id in expected.items()}
    assert (hits["召回"][0].matched, hits["header"][0].matched) == (["召回"], ["Header"])


def test_a_quoted_phrase_is_required(brain):
    fill(
        brain,
        exact="Delivery is at least once. See [[loose]].",
        loose="Once, at the least, delivery.",
    )
    assert found(brain, '"at least once" delivery') == ["exact"]
    assert found(brain, "“at least once”") == ["exact"]
    assert found(brain, '"least of all" delivery') == []
    assert set(found(brain, 'least "once')) == {"exact", "loose"}


@given(st.integers(0, 700), st.sampled_from([" ", "\n"]))
def test_no_cut_between_passages_splits_a_phrase(before, space):
    text = space.join(["word"] * before + ["held", "in", "one", "piece"] + ["word"] * 200)
    assert any("held in one piece" in " ".join(part.split()) for part in passages(text))


@given(st.text(st.sampled_from("ab1_-+# \n\x1c.'")))
def test_the_quick_way_to_split_gives_the_same_words(text):
    assert words.split(text) == words.split(text + " é")[:-1]
    assert [text[start:end] for start, end in words.spans(text)] == words.split(text)


def test_any_punctuation_is_taken(brain):
    fill(
        brain,
        one="Use foo-bar, not NEAR(this) OR that*; 召回 ½ ﬁ.",
        two="A bar, and much later a foo.",
    )
    recall = brain.library.recall
    assert [hit.id for hit in recall.search("foo-bar")] == ["one", "two"]

    special = "\"'*^:(){}-+#,\\%_\0 \udc80½ﬁ召ORAND"

    @settings(max_examples=20)
    @given(st.text() | st.text(special))
    @example(special)
    @example(" ".join(special))
    def finds_despite(noise):
        assert "one" in [hit.id for hit in recall.search(f"{noise.replace(chr(34), '')} foo")]
        assert len(recall.search(f"{noise}?")) <= 2

    finds_despite()


def test_history_adds_timelines_and_archived_pages_with_labels(brain):
    brain.create_page("queue", "Jobs go through Redis.")
    brain.run("update-truth", "--id", "queue", "--summary", "Dropped Redis", stdin="Postgres.")
    brain.create_page("old", "Redis holds the sessions.")
    brain.run("archive-page", "--id", "old")
    assert found(brain, "redis") == []
    hits = brain.library.recall.search("redis", history=True)
    assert {hit.id: hit.where for hit in hits} == {"queue": "timeline", "old": "archived"}
    shown = brain.run("search", "redis", "--history").out
    assert "[timeline]\n  2026-06-22 · Dropped Redis" in shown
    assert "[archived]" in shown
    assert [h["id"] for h in brain.run("search", "redis", "--at", "HEAD~3", "--json").json] == [
        "queue"
    ]


def test_all_but_a_pages_entries_is_current(brain):
    entries = "- time: 2026-01-01\n  summary: Gamma\n\n## Notes\n\nDelta."
    fill(brain, one=page("Beta.", entries=entries).replace("\n<!--", "Alpha.\n\n<!--"))
    brain.write("brain/diary/2026/2026-06-01-trip.md", "## Timeline\n\n- 2026-06-02: Omega\n")
    assert [found(brain, word) for word in ("alpha", "beta", "gamma", "delta", "omega")] == [
        *(["one"], ["one"], [], ["one"]),
        ["2026-06-01-trip"],
    ]


def test_filters_apply_before_the_limit(brain):
    fill(brain, **{f"p{n}": page("Cache cache.", category="decision") for n in range(70)})
    fill(brain, wanted=page(f"{FILLER * 20} Cache.", category="concept", tags="[Über]"))
    assert found(brain, "cache", category="Concept", limit=1) == ["wanted"]
    assert found(brain, "cache", tag="über") == ["wanted"]
    assert len(found(brain, "cache", limit=100)) == 71
    assert "did you mean decision" in brain.run("search", "cache", "--category", "decisions").err
    assert "nothing has the tag 'x'" in brain.run("search", "cache", "--tag", "x").err
    assert brain.run("search", "absent", "--tag", "ÜBER").err == ""


def test_root_pages_wiki_diary_and_skills_are_searched(brain):
    brain.run("update-root", "stack", stdin="We use Quartz.")
    brain.create_page("ops", category="project")
    brain.run("diary", "add", "Tuning", "--project", "ops", "--body", "Quartz is slow.")
    brain.write("brain/wiki/vendors/acme.md", "---\nsells: Quartz\n---\n# Acme\n")
    brain.write(".claude/skills/cron/SKILL.md", "---\ndescription: Quartz jobs\n---\nSecret body")
    brain.write("brain/pages/hidden.md", "<!-- Quartz -->\n")
    hits = brain.library.recall.search("quartz")
    assert {hit.category for hit in hits} == {"root", "diary", "vendors", "skill"}
    assert (len(hits), found(brain, "secret")) == (4, [])
    brain.write("brain/wiki/skills/index.yaml", "installed: [")
    run = brain.run("search", "quartz", "--json")
    assert len(run.json) == 3
    assert "skills were not searched" in run.err


def test_files_as_people_save_them(brain):
    clean = page("First line.\n\nAlpha beta.", entries="- time: 2026-01-01\n  summary: Gamma")
    fill(brain, clean=clean, broken="---\ntitle: [\n---\nAlpha beta.")
    brain.write("brain/pages/windows.md", "\ufeff" + clean.replace("\n", "\r\n"))
    brain.write("brain/pages/latin.md", "Café".encode("latin-1"))
    for query in ("alpha", "gamma"):
        hits = {h.id: h.snippet for h in brain.library.recall.search(query, history=True)}
        assert hits["windows"] == hits["clean"]
    assert "broken" in found(brain, "alpha")
    for command in (["search", "café"], ["timeline"], ["stale"]):
        assert "latin.md:1: the text is not UTF-8" in brain.run(*command).err


def test_bad_requests_get_a_next_step(brain, tmp_path):
    assert "nothing to search for" in brain.run("search", " ", status=2).err
    assert "less than 1" in brain.run("search", "a", "--limit", "0", status=2).err
    with pytest.raises(UsageError, match="at most 10,000 characters"):
        found(brain, "word " * 3000)
    assert "git brain init" in type(brain).create(tmp_path / "new").run("search", "a", status=1).err


def test_quotes_and_punctuation_of_any_keyboard(brain):
    fill(brain, row="Deliver at least once, in C++. 缓存很快。", apart="Once at the least. 队列。")
    for query in (
        "“at least once”",
        "„at least“",
        "「at least」",
        "＂ａｔ　ｌｅａｓｔ＂",
        "Ｃ＋＋",
    ):
        assert found(brain, query) == ["row"], query
    assert found(brain, "＃deliver") == ["row"]
    assert sorted(found(brain, "缓存，队列？")) == ["apart", "row"]


def test_a_typo_finds_its_word(brain):
    fill(
        brain,
        queue="The queue in Postgres keeps retrying.",
        setup="Configuration of Kubernetes.",
        russian="Очередь задач.",
        horse="A horse and a cart.",
        house="A house.",
    )
    for typos, ids in {
        "postgers qeue queeu retyring psotgres очердеь": {"queue", "russian"},
        "configuraton confguration kubrnetis": {"setup"},
    }.items():
        assert {id for typo in typos.split() for id in found(brain, typo) or [typo]} == ids
    assert found(brain, "house") == ["house"]
    assert found(brain, "card") == found(brain, '"postgers"') == []
    run = brain.run("search", "postgers", "--json")
    assert run.json[0]["matched"] == ["Postgres"]
    assert "nothing has 'postgers', so it was read as 'Postgres'" in run.err


def test_a_blank_root_page_is_found_only_by_its_name(started):

    def found(words):
        return [hit["id"] for hit in started.run("search", words, "--json").json]

    assert "flow" not in found("random mask key")
    assert found("flow")[0] == "flow"
    started.run("update-root", "flow", stdin="A frame is sent.")
    assert "flow" in found("random mask key")

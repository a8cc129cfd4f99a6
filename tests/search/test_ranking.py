from tests.search.pages import FILLER, fill, found, page


def test_a_question_is_ranked_by_its_topic(brain):
    fill(
        brain,
        chatter="Why did we do what we did, and why do we? What did we do it for?",
        cache="The cache is kept in memory.",
        it="IT owns the laptops.",
    )
    assert found(brain, "Why did we keep the cache in memory?") == ["cache"]
    assert found(brain, "why did we") == ["chatter"]
    assert "it" in found(brain, "what does IT do with the cache")


def test_the_words_that_frame_a_question_count_for_little(brain):
    fill(
        brain,
        talk="Remind me to be kind. You mentioned that in an earlier conversation.",
        cello="I bought a cello.",
    )
    question = "Remind me what kind of cello I mentioned in our earlier conversation"
    assert found(brain, question) == ["cello", "talk"]
    assert found(brain, "remind conversation cello")[0] == "talk"
    assert found(brain, "what did we mention") == ["talk"]


def test_a_date_in_a_question_favours_the_documents_of_that_day(brain):
    said = f"{FILLER * 30}We went camping."
    fill(
        brain,
        a=page(f"{said} Camping, 11 of us."),
        header=page(said, date="2024/03/28"),
        opening=page(f"Held at 1:56 pm on 11 June, 2024\n\n{said}", created="2026-01-01"),
        made=page(said, created='"2023-06-05T12:00:00+02:00"'),
    )
    brain.write("brain/diary/2024/2024-05-19-chat.md", said)
    expected = {
        "in March": "header",
        "on March 28th, 2024": "header",
        "on 2024-06-11": "opening",
        "on the 11th of June": "opening",
        "in Jun 2023": "made",
        "in May": "2024-05-19-chat",
        "if we may": "a",
    }
    recall = brain.library.recall
    assert {
        when: recall.search(f"Where did we camp {when}?")[0].id for when in expected
    } == expected


def test_titles_and_tags_weigh_more_than_text(brain):
    fill(
        brain,
        a="Kafka is named here, and Kafka again.",
        b=page("Something else.", tags="[kafka]"),
        c=page("Something else.", title="Kafka retention"),
    )
    assert found(brain, "kafka") == ["c", "b", "a"]


def test_words_together_beat_words_apart(brain):
    fill(
        brain, apart=f"The rate. {FILLER * 3} The limit.", near=f"The rate limit. {FILLER * 3} The."
    )
    assert found(brain, "rate limit") == ["near", "apart"]


def test_one_good_passage_carries_a_long_page(brain):
    fill(brain, **{f"p{n}": f"A note on {'tokens' if n % 2 else 'rotation'}." for n in range(80)})
    fill(
        brain,
        long=f"{FILLER * 900}Tokens are up for rotation every week. {FILLER * 900}",
        scattered=f"Tokens. {FILLER * 900} Rotation.",
    )
    best = brain.library.recall.search("token rotation")[0]
    assert (best.id, best.snippet[:26]) == ("long", "Tokens are up for rotation")


def test_a_hit_lifts_its_neighbours_but_not_over_direct_hits(brain):
    fill(
        brain,
        billing=page("Run by [[owner]].", title="Billing"),
        owner="A person.",
        ledger="It feeds [[invoices]].",
        aside=f"{FILLER * 200} Billing came up once.",
        unrelated="Another person.",
    )
    brain.replace("brain/pages/billing.md", "title:", "id: invoices\ntitle:")
    hits = brain.library.recall.search("billing")
    assert [(hit.id, hit.via) for hit in hits] == [
        ("billing", None),
        ("aside", None),
        ("ledger", "billing"),
        ("owner", "billing"),
    ]
    assert found(brain, "which person runs billing").index("owner") == 1
    assert "[linked with billing]" in brain.run("search", "billing").out


def test_bundled_skills_come_after_every_page(brain):
    brain.run("install", "git-brain-research")
    fill(brain, aside=f"{FILLER * 20}Some research was done.")
    hits = brain.library.recall.search("git brain research")
    ids = [hit.id for hit in hits]
    assert ids.index("aside") < ids.index("git-brain-research")
    assert hits == sorted(hits, key=lambda hit: -hit.score)


def test_a_page_whose_name_is_the_query_comes_first(brain):
    loud = "The job queue, the backlog, work to do, tests. " * 9
    fill(
        brain,
        loud=page(loud, "Job queue backlog work tests, and more", tags="[job, queue, backlog]"),
        titled=page(FILLER * 40, "The job queue"),
        aliased=page(FILLER * 40, aliases="[Backlog, To Do]"),
        headed=page(f"![badge](x.png)\n\n# Work\n\n{FILLER * 40}"),
        test=page("Testing, testing.", "Test"),
        checks=page(FILLER, "Testing"),
    )
    for query, first in {
        "the JOB queue": "titled",
        "the job qeuue": "titled",
        "backlog": "aliased",
        "to do": "aliased",
        "work": "headed",
        "testing": "checks",
    }.items():
        assert found(brain, query)[0] == first, query
    assert found(brain, "backlog", tag="job") == ["loud"]

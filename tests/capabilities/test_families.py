import pytest

KEYWORDS = "brain/boot/capabilities.yaml"


def families(brain):
    return {one.skill: one.verb_family for one in brain.library.capabilities.list()}


def test_every_family_can_be_reached(brain, add_skill):
    examples = {
        "image": "Retouch photos.",
        "email_draft": "Answer the day's E-mail.",
        "meeting_action": "Pull action items from a call.",
        "browse_web": "Crawl a shop for prices.",
        "memory_ops": "Recall what was said.",
        "code_gen": "Refactor a module.",
        "schedule": "Set a reminder.",
        "compute": "Sum a CSV.",
        "audit": "Find vulnerabilities.",
        "publish": "Deploy to production.",
        "unclassified": "Tell a joke.",
    }
    for number, description in enumerate(examples.values()):
        add_skill(f"s{number:02d}", description)
    assert list(families(brain).values()) == list(examples)


@pytest.mark.parametrize(
    ("name", "description", "family"),
    [
        ("x", "Start the smartest contest.", "unclassified"),
        ("x", "Email the meeting transcript.", "unclassified"),
        ("logo-maker", "Draw one for a meeting.", "image"),
        ("web-thing", "Refactor it.", "code_gen"),
        ("x", "Send a message, but never for a meeting or its attendees.", "email_draft"),
        ("x", "Be helpful. Use it for spreadsheets.", "unclassified"),
        ("x", "Be helpful. Use it for spreadsheets and CSV.", "compute"),
        ("mtls", "Authenticate the communication between services.", "unclassified"),
        ("x", "Keep it short. It may hold data.", "unclassified"),
        ("paint", "Generate an image", "image"),
        ("x", "Generates the images that a page needs.", "image"),
        ("x", "Build a Docker image for the cluster.", "compute"),
        ("x", "A fuzzer for Python code.", "audit"),
        ("x", "Give a code review.", "audit"),
    ],
)
def test_weak_or_divided_evidence_decides_nothing(brain, add_skill, name, description, family):
    add_skill(name, description)
    assert families(brain) == {name: family}


@pytest.mark.parametrize(
    "table",
    [
        "audit: [load test, 审计, qualità]\nunclassified: [logo]\n",
        "\ufeff- Audit: load test, 审计\r\n- unclassified: [logo]\r\n- audit: [qualita]\r\n",
    ],
)
def test_a_users_keywords_come_first(brain, add_skill, table):
    add_skill("calendar", "Runs Load-Tests.")
    add_skill("chinese", "对代码做安全审计并报告")
    add_skill("italian", "Controllo della qualità")
    add_skill("logo")
    brain.write(KEYWORDS, table)
    assert list(families(brain).values()) == ["audit", "audit", "audit", "unclassified"]


@pytest.mark.parametrize(
    ("table", "complaint"),
    [("audits: [x]", "did you mean audit"), ("just words", "no table"), ("audit: [x", "YAML")],
)
def test_a_bad_table_is_named_and_nothing_is_logged(brain, table, complaint):
    brain.commit({KEYWORDS: table})
    before = brain.state()
    error = brain.run("capabilities", status=1).err
    assert KEYWORDS in error and complaint in error
    assert brain.state() == before

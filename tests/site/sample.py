"""An invented brain with something for every screen. It is the one in docs/view.png."""

import json

from brain_git.formats import listing
from brain_git.store.layout import ROOT_PAGES

LEDGER = """\
Every movement of money is a pair of rows that sum to zero, and a row is never changed. A mistake
is put right by a second pair. Balances are derived from the rows, in [[minor-units|minor units]].

## What follows

- A [[refunds|refund]] is a new pair, so the first payment stays visible.
- [[reconciliation]] compares rows, never balances.
- Each write carries an [[idempotency-keys|idempotency key]].

| Account | Debit | Credit |
|---|--:|--:|
| Customer receivable | 4,900 | |
| Ticket revenue | | 4,900 |

## How it is enforced

The application's role has no right to change a row:

```sql
REVOKE UPDATE, DELETE ON ledger_rows FROM app;
```
"""
_SHORT_PAGES = """\
job-queue | decision | Jobs go through Postgres
One database is enough at the [[load-forecast|load we expect]], and a job commits with
its [[ledger]] rows. See [[outbox]].

minor-units | decision | Money is whole cents
No amount is ever a float. See [[tax-rules]].

seat-holds | decision | Seats are held for 8 minutes
Long enough to pay, short enough for a busy sale. Expiry is a [[job-queue|job]]. It shapes
[[checkout]] and [[waiting-room]].

offline-scans | decision | Gates scan offline
A ticket is a [[signed-tickets|signed code]].

idempotency-keys | concept | Idempotency keys
A repeated request returns the first answer. [[checkout]] and [[webhooks]] rely on it.

outbox | concept | The outbox
An event is stored with its cause and sent later by [[webhooks]].

reconciliation | concept | Reconciliation
Each night we match the [[payout-files]].

signed-tickets | concept | Signed tickets
A gate needs only a public key; see [[key-rotation]].

checkout | project | One-page checkout
Three steps become one. It writes to the [[ledger]] and applies the [[tax-rules]].

refunds | project | Self-service refunds
Buyers cancel up to a day before. The [[finance-lead]] sets the limits, and the ticket is revoked
for [[offline-scans]].

waiting-room | project | Waiting room
It admits buyers at the rate of the [[load-forecast]].

webhooks | project | Venue webhooks
Venues hear of each sale. The [[on-call]] watches retries.

load-forecast | reference | Load forecast
The worst minute of a sale is 900 orders.

tax-rules | reference | Tax rules
The venue's country sets the rate.

payout-files | reference | Payout files
The bank sends one a day to the [[finance-lead]].

key-rotation | reference | Key rotation
The [[on-call]] replaces the key each quarter.

finance-lead | person | Finance lead
Approves every change to the [[ledger]].

on-call | person | On-call engineer
Owns the [[job-queue]] for a week at a time.
"""
PAGES = [("ledger", "decision", "The ledger only grows", LEDGER)] + [
    (*heading.split(" | "), truth)
    for heading, truth in (block.split("\n", 1) for block in _SHORT_PAGES.split("\n\n"))
]
SKILLS = {
    "release-notes": ("Write the changelog from merged pull requests.", [1, 0.9, 1]),
    "migration-check": ("Audit a database migration for locks and lost data.", [1, 0.5, 0.5, 0.8]),
    "venue-replies": ("Draft an email to a venue in our tone.", [0.4]),
    "sales-report": ("Turn a month of sales into a spreadsheet.", []),
}
RISKS = {
    "Payment API": ["critical", "high", "high", "medium"],
    "Postgres": ["medium", "low", "low", "low"],
    "Wallet passes": ["high", "medium", "medium"],
}
TASKS = [
    ("2026-06-19", "Load-test the waiting room", "waiting-room"),
    ("2026-06-22", "Agree the refund limits", "refunds"),
    ("2026-06-25", "Retire the old checkout", "checkout"),
]


def fill(sandbox, clock):
    files = {"brain/index.md": listing.document("Brain index", listing.EMPTY)}
    for slug, (title, role) in ROOT_PAGES.items():
        header = f"---\nslug: {slug}\ntitle: {title}\nrole: {role}\n---\n"
        files[f"brain/{slug}.md"] = f"{header}\n# {title}\n\nWe sell tickets for small venues.\n"
    for name, (description, _) in SKILLS.items():
        header = f"---\nname: {name}\ndescription: {description}\n---\n"
        files[f"brain/state/skills/{name}.md"] = header
    files["brain/state/log/evals.ndjson"] = "".join(
        json.dumps({"ts": "2026-06-20T09:00:00Z", "skill": name, "score": score}) + "\n"
        for name, (_, scores) in SKILLS.items()
        for score in scores
    )
    files[".agent-research/runs/20260618-090000/report.json"] = json.dumps(report())
    for number, (id, category, title, truth) in enumerate(PAGES):
        time = f"2026-06-{20 - number:02d}T10:00:00+02:00"
        files[f"brain/pages/{id}.md"] = (
            f"---\nid: {id}\ntitle: {title}\ncategory: {category}\nstatus: active\n"
            f"tags: [{'money' if 'ledger' in id + truth else 'tickets'}]\n"
            f'created: "{time}"\nupdated: "{time}"\n---\n\n<!-- compiled_truth -->\n\n{truth}\n\n'
            f"## Timeline\n\n- time: {time}\n  kind: decision\n  summary: Agreed and written down\n"
            "  source: design review\n"
        )
    sandbox.commit(files, "Write down what we know")
    sandbox.run("reindex")
    clock("2026-06-21T09:00:00+02:00")
    for kind, summary, *more in (
        ("evidence", "A year of rows sums in 40 ms, so [[reconciliation]] needs no cache"),
        ("reversal", "Support can no longer edit a row", "--reverses", "Typos are fixed in place"),
    ):
        sandbox.run(
            "append-timeline", "--id", "ledger", "--kind", kind, "--summary", summary, *more
        )
    drift(sandbox)
    for day, title, project in TASKS:
        sandbox.run("diary", "add", title, "--project", project, "--due", day)
    clock("2026-06-22T12:00:00+02:00")


def drift(sandbox):
    """Tie two pages to code, and then change that code against one and against a rule."""
    code = {"src/holds.py": "HOLD_MINUTES = 8\n", "src/prices.py": "def total(a):\n    return a\n"}
    sandbox.commit(code, "Add holds and prices")
    truths = {id: truth for id, _, _, truth in PAGES}
    for id, truth, *more in (
        ("seat-holds", f"A hold lasts 8 minutes. {truths['seat-holds']}", "src/holds.py"),
        ("minor-units", truths["minor-units"], "src/prices.py", "--forbid", "float($$$)"),
    ):
        why = ("--summary", "Tied to the code")
        sandbox.run("update-truth", id, *why, "--truth", truth, "--covers", *more)
    sandbox.commit({"src/holds.py": "HOLD_MINUTES = 12\n"}, "Give slow payers more time")
    sandbox.commit({"src/prices.py": "def total(a):\n    return float(a)\n"}, "Show a total")


def report():
    found = [severity for severities in RISKS.values() for severity in severities]
    return {
        "run": {"id": "20260618-090000", "date": "2026-06-18"},
        "summary": {
            "verdict": "caution",
            "building": "Self-service refunds for ticket buyers.",
            "topRisk": "A refund that times out may be paid twice.",
        },
        "components": [
            {
                "name": name,
                "type": "API",
                "version": "2.1",
                "risks": [
                    {
                        "severity": severity,
                        "title": f"A {severity} risk",
                        "detail": "Its cause.",
                        "evidence": {"quote": "", "url": f"https://example.invalid/{severity}"},
                    }
                    for severity in severities
                ],
            }
            for name, severities in RISKS.items()
        ],
        "riskTotals": {name: found.count(name) for name in ("critical", "high", "medium", "low")},
    }

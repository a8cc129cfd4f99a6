"""The real `gh` against a stand-in on loopback, whose replies follow GitHub's GraphQL schema."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not shutil.which("gh"), reason="needs gh")]

HOST = "github.localhost"
"""`gh` speaks plain HTTP to this host, and does so through `HTTP_PROXY`."""
TOKEN = "ghp_" + "k3Jd9sLq2" * 4


def comment(body, author="User"):
    return {"body": body, "isMinimized": False, "author": {"__typename": author}}


ISSUE = {
    "url": f"https://{HOST}/acme/shop/issues/216",
    "title": "Charged twice",
    "body": f"The gateway at Zanzibar answers late, so a retry pays again. I used {TOKEN} there.",
    "comments": {"nodes": [comment("Retry coverage fell because of this retry.", "Bot")]},
}
PULL = {
    "url": f"https://{HOST}/acme/shop/pull/217",
    "title": "Retry once",
    "body": "<!-- Say why. -->\r\n- [x] Tests\r\n\r\nOne retry is safe, because keys last.",
    "comments": {"nodes": []},
    "closingIssuesReferences": {"nodes": [ISSUE]},
}
HOME = {"object": {"associatedPullRequests": {"nodes": [PULL]}}}
DELETED = {
    "data": {"home": HOME, "named0": {"issueOrPullRequest": None}},
    "errors": [{"type": "NOT_FOUND", "message": "Could not resolve to an issue or pull request"}],
}


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.queries.append(asked["query"])
        status, reply = self.server.reply
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def github(brain, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    server.queries = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for name in ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{server.server_port}")
    for name in ("NO_PROXY", "no_proxy", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GH_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GH_TELEMETRY", "false")
    monkeypatch.setenv("GH_HOST", HOST)
    monkeypatch.setenv("GH_TOKEN", "stand-in")
    brain.git("remote", "add", "origin", f"git@{HOST}:acme/shop.git")
    brain.commit({"pay.py": "TRIES = 2\n"}, "Retry once\n\nFixes #216")
    yield server
    server.shutdown()
    server.server_close()


def test_a_discussion_is_fetched_when_asked_for_and_kept_until_a_redaction(brain, github):
    github.reply = (200, {"data": {"home": HOME, "named0": {"issueOrPullRequest": ISSUE}}})
    assert "Zanzibar" not in brain.run("why", "pay.py").out
    assert not github.queries
    shown = brain.run("why", "pay.py", "--discussion")
    assert f"{PULL['url']}: One retry is safe" in shown.out
    assert "Zanzibar" in shown.out
    assert not any(text in shown.out for text in (TOKEN, "coverage", "Say why", "Tests"))
    assert brain.run("why", "pay.py", "--discussion").out == brain.run("why", "pay.py").out
    [query] = github.queries
    assert brain.head in query
    assert "issueOrPullRequest(number: 216)" in query
    assert "Zanzibar" in brain.run("search", "--commits", "zanzibar gateway").out

    def stored():
        return b"".join(file.read_bytes() for file in brain.path.glob(".git/brain/*.sqlite"))

    assert TOKEN.encode() not in stored()
    brain.commit({"brain/pages/pay.md": "The gateway is at Zanzibar.\n"})
    brain.run("redact", stdin="Zanzibar")
    assert b"Zanzibar" not in stored()
    assert "Zanzibar" not in brain.run("why", "pay.py", "--discussion").out
    assert b"Zanzibar" not in stored()


def test_every_failure_gives_the_local_answer_and_one_line(brain, github, monkeypatch, tmp_path):
    def cause():
        shown = brain.run("why", "pay.py", "--commits", "--discussion")
        assert "Retry once" in shown.out
        [line] = shown.err.splitlines()
        return line

    limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    for status, reply, words in [
        (200, limited, "rate limit"),
        (403, {"message": "You have exceeded a secondary rate limit"}, "rate limit"),
        (401, {"message": "Bad credentials"}, "Bad credentials"),
        (200, {}, "not GitHub's"),
    ]:
        github.reply = (status, reply)
        assert words in cause()
    with monkeypatch.context() as patch:
        patch.delenv("GH_TOKEN")
        patch.delenv("GH_HOST")
        assert "is not GitHub" in cause()
        brain.git("remote", "add", "upstream", "https://github.com/acme/shop")
        assert "gh auth login" in cause()
        brain.git("remote", "remove", "upstream")
    with monkeypatch.context() as patch:
        (tmp_path / "git").symlink_to(shutil.which("git"))
        patch.setenv("PATH", str(tmp_path))
        assert "gh is not installed" in cause()
        patch.setenv("GIT_INDEX_FILE", ".git/index")
        assert "hooks never fetch" in cause()
    github.reply = (200, DELETED)
    assert "Could not resolve" in cause()
    assert "One retry is safe" in brain.run("why", "pay.py").out

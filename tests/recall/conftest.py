import pytest


@pytest.fixture
def tied(brain):
    """A page that covers src/jobs."""
    code = "".join(f"line {n}\n" for n in range(30))
    brain.commit({"src/jobs/queue.py": code, ".gitignore": "*.pyc\n"}, "Add the queue")
    brain.create_page("queue", "Jobs are rows.", "--covers", "src/jobs/**")
    return brain

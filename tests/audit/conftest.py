from tests.support.guarding import push, queue  # noqa: F401

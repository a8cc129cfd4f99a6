import pytest


@pytest.mark.parametrize(
    ("name", "text", "ignored"),
    [
        ("package.json", '{"devDependencies": {"prettier": "^3"}}', "/brain\n"),
        (".prettierignore", "dist", "/brain\n"),
        ("package.json", "{}", None),
    ],
)
def test_init_keeps_prettier_off_the_pages_where_it_is_in_use(repo, name, text, ignored):
    repo.commit({name: text})
    repo.run("init")
    assert (".prettierignore" in repo.changed()) == bool(ignored)
    assert not ignored or repo.read(".prettierignore").endswith(ignored)

import pytest

from brain_git.formats.pointers import forge_at

SHOP = "https://github.com/acme/shop/issues/7"


@pytest.mark.parametrize(
    ("url", "text", "addresses"),
    [
        ("git@github.com:acme/shop.git", "Fixes #7, #7 and &#8;", [SHOP]),
        ("https://me:s3cret@GitHub.com/acme/shop/?token=x", ":issue:`7`", [SHOP]),
        ("ssh://git@ssh.github.com:443/acme/shop", "gh-7, not !8 or #0a0", [SHOP]),
        ("git@github.com-work:me/fork", "acme/shop#7 https://other.test/a/b/pull/8", [SHOP]),
        ("https://gitlab.com/a/b/c.git", "!7", ["https://gitlab.com/a/b/c/-/merge_requests/7"]),
        ("http://git.test:3000/a/b", "(#7)", ["http://git.test:3000/a/b/issues/7"]),
    ],
)
def test_a_pointer_leads_to_the_forge_without_credentials(url, text, addresses):
    forge = forge_at(url)
    assert [forge.address(pointer) for pointer in forge.pointers(text)] == addresses


@pytest.mark.parametrize(
    "url", ["/srv/a/b.git", "../a/b", "file:///a/b", "C:/a/b", "https://me:pa/ss@x.test/a/b", ""]
)
def test_a_folder_or_a_broken_url_is_no_forge(url):
    assert forge_at(url) is None

import pytest

from brain_git.formats import links


@pytest.mark.parametrize(
    "text",
    [
        *("We work in $k[[x]]$.", "So $$k[[x]]$$ is.", "$$\nk[[x]]\n$$", r"In \(k[[x]]\)."),
        *("\\[\nk[[x]]\n\\]", "Use x[[1]] or df[['a']].", "Test [[ -f x ]] and [[1, 2]]."),
    ],
)
def test_double_brackets_in_maths_or_code_are_no_link(text):
    assert [link.target for link in links.find(f"{text}\n\nSee [[a]].")] == ["a"]


def test_a_price_or_a_variable_hides_no_link():
    text = "$5 for [[a]], or $9. $HOME has [[b]] and $PATH. `$` [[c]] `$`. 见[[2026]]"
    assert [link.target for link in links.find(text)] == ["a", "b", "c", "2026"]

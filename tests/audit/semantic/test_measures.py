import pytest

from brain_git.audit.semantic.measures import words_in


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++ and C#, [here](https://a.invalid/b) 🔥", ["c++", "and", "c#", "here"]),
        ("Cafe\u0301 中文 한국어 문장", ["caf\u00e9", "中", "文", "한국어", "문장"]),
    ],
)
def test_words_are_split_as_search_splits_them_but_korean_ones_stay_whole(text, words):
    assert words_in(text) == words

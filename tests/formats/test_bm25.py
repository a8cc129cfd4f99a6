from brain_git.formats import bm25, words

FIELDS = [bm25.Field(3), bm25.Field(1)]


def test_a_name_outranks_a_description_and_stop_words_match_nothing():
    records = [("notes", "Merges the PDFs"), ("pdf-merge", "Joins files"), ("chess", "For the win")]
    described, named, unrelated = bm25.scores("merging for the pdf", records, FIELDS)
    assert named > described > unrelated == 0


def test_a_rare_word_outweighs_a_common_one():
    records = [("", "edit files"), ("", "read files"), ("", "draw charts")]
    common, _, rare = bm25.scores("files charts", records, FIELDS)
    assert rare > common > 0


def test_unspaced_script_and_empty_input():
    assert bm25.scores("数据库", [("", "备份数据库"), ("", "库存")], FIELDS)[1] == 0
    assert bm25.scores("数据库", [("", "备份数据库")], FIELDS)[0] > 0
    assert bm25.scores("", [("", "")], FIELDS) == [0]
    assert bm25.scores("pdf", [], FIELDS) == []


def test_keywords_keep_endings_and_terms_drop_them():
    assert words.keywords("The Café retries in IT") == ["cafe", "retries", "it"]
    assert words.key_terms("we chose retries") == words.key_terms("Choose a retry")

import os
import shutil
import sys

import pytest

MODEL = "Xenova/all-MiniLM-L6-v2"
HUB = {
    key: value
    for key, value in os.environ.items()
    if key.startswith("HF_HUB_") or key.endswith(("_CA_BUNDLE", "_CERT_FILE"))
}


def fill(brain):
    brain.write("brain/pages/fleet.md", "# Fleet\n\nEvery automobile is serviced yearly.\n")
    brain.write("brain/pages/lunch.md", "# Lunch\n\nThe kitchen serves soup at noon.\n")


def found(brain, *args):
    return [hit["id"] for hit in brain.run("search", "--json", *args).json]


def test_without_the_extra_it_says_so_and_searches_by_words(brain, monkeypatch):
    fill(brain)
    monkeypatch.setitem(sys.modules, "brain_git.search.model", None)
    assert not brain.run("search", "soup").err
    brain.git("config", "brain.embeddings", MODEL)
    run = brain.run("search", "soup")
    assert "lunch" in run.out
    assert ".[embeddings]" in run.err


@pytest.mark.slow
def test_a_real_model_finds_other_words(brain, monkeypatch, tmp_path):
    for key, value in HUB.items():
        monkeypatch.setenv(key, value)
    from brain_git.git.cache import place
    from brain_git.search import model, nearest

    fill(brain)
    assert found(brain, "car maintenance") == []
    brain.git("config", "brain.embeddings", MODEL)
    assert found(brain, "car maintenance") == ["fleet"]
    assert found(brain, "quantum chromodynamics") == found(brain, '"car maintenance"') == []
    assert found(brain, "car maintenance", "--tag", "none") == []

    # A new process embeds only the query and what has changed.
    nearest._loaded.clear()
    embedded, texts = [], model.Model.texts
    monkeypatch.setattr(model.Model, "texts", lambda m, new: embedded.extend(new) or texts(m, new))
    brain.write("brain/pages/lunch.md", "# Lunch\n\nWe keep a puppy.\n")
    assert found(brain, "dog") == ["lunch"]
    assert len(embedded) == 1

    folder = shutil.copytree(place("models", MODEL.lower()), tmp_path / "model")
    brain.git("config", "brain.embeddings", str(folder))
    assert found(brain, "car maintenance") == ["fleet"]
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/model.onnx").write_text("no model")
    for name in (tmp_path / "broken", tmp_path / "absent"):
        brain.git("config", "brain.embeddings", str(name))
        run = brain.run("search", "puppy")
        assert "lunch" in run.out
        assert "searched by words alone" in run.err

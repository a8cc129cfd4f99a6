"""An embedding model: fetching it once, and running it on this machine through fastembed.

Importing this file takes most of a second, and needs the `embeddings` extra.
"""

import json
import os
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import huggingface_hub as hub
import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from huggingface_hub.utils.tqdm import disable_progress_bars
from numpy.typing import NDArray

from brain_git import progress
from brain_git.formats.text import digest
from brain_git.git.cache import place

Matrix = NDArray[np.float32]

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.A)
_GRAPHS = ("model_quantized.onnx", "model.onnx")
"""The files to prefer. The first is a quarter of the size, and faster."""
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"
_SETTINGS = (
    *("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"),
    *(_POOLING, _PROMPTS),
)
_UNRELATED = (
    "The harbour froze early that winter.",
    "Whisk two eggs into the flour.",
    "A prime has exactly two divisors.",
    "The striker was booked for diving.",
    "Tenants must give a month's notice.",
    "This sonata is in a minor key.",
)


class Model:
    def __init__(self, name: str, folder: Path, graph: str, known: str | None) -> None:
        """`known` is the model's name in fastembed's own list, which says how to run it."""
        stat = (folder / graph).stat()
        self.key = digest(ascii((folder, graph, stat.st_size, stat.st_mtime_ns)).encode())
        """It changes when the model does."""
        if not known:
            _register(self.key, graph, _settings(folder / _POOLING))
        self._model = TextEmbedding(
            known or self.key,
            cache_dir=str(folder),
            specific_model_path=str(folder),
            cuda=False,
            threads=1,
        )
        prompts = _settings(folder / _PROMPTS).get("prompts") or {}
        if not prompts and re.search(r"\be5\b", Path(name).name, re.I):
            prompts = {"query": "query: ", "passage": "passage: "}  # They say so only in prose.
        self._query_start = prompts.get("query") or ""
        self._text_start = prompts.get("document") or prompts.get("passage") or ""
        unrelated = self.texts(_UNRELATED)
        self.width = unrelated.shape[1]
        self.baseline = float(np.median(unrelated @ unrelated.T))
        """The cosine of texts with nothing in common: near 0 for some models, 0.7 for others."""

    def query(self, text: str) -> Matrix:
        return self._embed([self._query_start + text])

    def texts(self, texts: Sequence[str]) -> Matrix:
        return self._embed([self._text_start + text for text in texts])

    def _embed(self, texts: list[str]) -> Matrix:
        """A row of length 1 for each text.

        Each core takes one text at a time. A batch would be padded to its longest, and the
        runtime's own threads spin when the machine is busy.
        """

        def one(text: str) -> Any:
            return next(iter(self._model.embed([text.encode(errors="replace").decode()])))

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            rows = np.array(list(pool.map(one, texts)), np.float32)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
        return rows


@cache
def load(name: str, top: Path) -> Model:
    """The model in a folder, which may be relative to `top`, or of this name on Hugging Face."""
    folder = top / Path(name).expanduser()
    if folder.is_dir():
        return Model(name, folder, _graph(_files(folder)), None)
    if not _HUB_NAME.fullmatch(name):
        raise ValueError("it is neither a folder nor a name like OWNER/MODEL")
    listed = {model["model"].lower(): model for model in TextEmbedding.list_supported_models()}
    folder = place("models", name.lower())
    known = listed.get(name.lower())
    if known:
        graph = known["model_file"]
        if not (folder / graph).exists():
            _download(known["sources"]["hf"], folder, graph, known["additional_files"])
        return Model(name, folder, graph, known["model"])
    if not any(folder.rglob("*.onnx")):
        _download(name, folder)
    return Model(name, folder, _graph(_files(folder)), None)


def _download(name: str, folder: Path, graph: str = "", more: Sequence[str] = ()) -> None:
    """Fetch a model's settings, weights and graph into a folder. No code is fetched.

    The graph comes last, so a folder that has it is whole.
    """
    files = [file.rfilename for file in hub.model_info(name, timeout=10).siblings or ()]
    graph = graph or _graph(files)
    weights = (f"{graph}_data", f"{graph}.data")
    companions = {*_SETTINGS, *weights, *more}
    wanted = [file for file in files if file in companions]
    wanted.append(graph)
    disable_progress_bars()
    for file in progress.track(wanted, f"Downloading {name}", len(wanted)):
        hub.hf_hub_download(name, file, local_dir=folder)


def _files(folder: Path) -> list[str]:
    """The `.onnx` files in a folder, relative to it."""
    return [file.relative_to(folder).as_posix() for file in folder.rglob("*.onnx")]


def _graph(files: Iterable[str]) -> str:
    """The `.onnx` file to run, of a model's files."""
    graphs = sorted(file for file in files if file.endswith(".onnx"))
    if not graphs:
        raise ValueError("it has no .onnx file")
    for preferred in _GRAPHS:
        for graph in graphs:
            if Path(graph).name == preferred:
                return graph
    return graphs[0]


def _settings(file: Path) -> dict[str, Any]:
    """A JSON file of the model, or nothing if it has none."""
    return dict(json.loads(file.read_bytes())) if file.exists() else {}


def _register(name: str, graph: str, pooling: dict[str, Any]) -> None:
    """Tell fastembed of a model. A text's vector is the mean of its tokens', unless it says so."""
    if any(model["model"] == name for model in TextEmbedding.list_supported_models()):
        return
    if pooling.get("pooling_mode_cls_token"):
        way = PoolingType.CLS
    elif pooling.get("pooling_mode_lasttoken"):
        way = PoolingType.LAST_TOKEN
    else:
        way = PoolingType.MEAN
    TextEmbedding.add_custom_model(name, way, False, ModelSource(hf=name), 0, graph)

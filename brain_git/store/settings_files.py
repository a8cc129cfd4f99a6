"""Reading and editing an agent's settings file, which is JSON or TOML."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from brain_git.errors import FormatError
from brain_git.formats import jsonc
from brain_git.formats.text import clean, saved_like
from brain_git.store.change import Change, Owner
from brain_git.store.user_files import real_path
from brain_git.store.view import View

Data = dict[str, Any]


def read(view: View, path: str) -> Data:
    """What a settings file says. One that is missing says nothing."""
    path = _real(view, path)
    text = view.text(path) or ""
    with _naming(path):
        return dict(_load(text, path).items())


def edit(view: View, path: str | None, alter: Callable[[Data], None]) -> Change:
    """Alter a JSON or TOML file, keeping its comments and layout. One left empty is deleted."""
    return rewrite(view, path, partial(edited, alter=alter))


def rewrite(view: View, path: str | None, new_text: Callable[[str, str], str]) -> Change:
    """Give a file the text that a function makes of its path and text. An empty one deletes it."""
    change = Change()
    if not path:
        return change
    path = _real(view, path)
    text = view.text(path) or ""
    new = new_text(path, text)
    if new == text:
        return change
    if new:
        change.write(path, new, Owner.USER)
    else:
        change.delete(path, Owner.USER)
    return change


def edited(path: str, text: str, alter: Callable[[Data], None]) -> str:
    """The text of a settings file once its data is altered. Empty if nothing is left of it."""
    with _naming(path):
        data = _load(text, path)
        before = deepcopy(data)
        alter(data)
    if data == before:
        return text
    if path.endswith(".toml"):
        toml = _as_toml(data, path)
        return saved_like(text, toml) if toml.strip() else ""
    new = jsonc.edited(text, data)
    return new if data or jsonc.has_comments(new) else ""


def _as_toml(document: Any, path: str) -> str:
    """The text of an edited TOML document, if it reads back as the same settings."""
    text = tomlkit.dumps(document).rstrip("\n") + "\n"
    if tomlkit.parse(text).unwrap() != document.unwrap():
        # A table written after `a.b = 1` takes in the keys that follow it.
        hint = "write its dotted keys as [tables]"
        raise FormatError("an edit would move other settings", hint, path=path)
    return text


def _real(view: View, path: str) -> str:
    """The file that holds the settings: behind any links, and `.jsonc` if only that is there."""
    if not view.snapshot.exists(path) and view.snapshot.exists(f"{path}c"):
        path = f"{path}c"
    return real_path(view, path)


def _load(text: str, path: str) -> Any:
    """The data in a settings file's text, which is TOML or JSON by the file's name."""
    return tomlkit.parse(clean(text)) if path.endswith(".toml") else jsonc.load(text)


@contextmanager
def _naming(path: str) -> Iterator[None]:
    """Turn whatever goes wrong with a settings file into an error that names it."""
    try:
        yield
    except FormatError as error:
        raise error.at(path) from None
    except TOMLKitError as error:
        raise FormatError(f"not valid TOML: {error}", "mend it", path=path) from None
    except (AttributeError, TypeError):
        raise FormatError(
            "it does not have the structure that agents expect", "mend it by hand", path=path
        ) from None

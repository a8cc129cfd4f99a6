"""Plain data, for every face that is asked or answers in JSON."""

from dataclasses import fields, is_dataclass
from datetime import date
from pathlib import PurePath
from typing import Any


def plain_data(value: Any) -> Any:
    """The library's typed data as JSON's types."""
    if isinstance(value, str):
        return value
    if is_dataclass(value):
        return _field_data(value)
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: plain_data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain_data(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    return value.as_posix() if isinstance(value, PurePath) else value


def writer_data(result: Any, *, ok: bool = True) -> dict[str, Any]:
    """What a write did, as JSON's types. `ok` says whether all of it succeeded."""
    fields = plain_data(result)
    fields.pop("is_partial", None)  # The caller has taken it into `ok`.
    return {"ok": ok, **fields}


def is_left_out(value: object) -> bool:
    """Whether a value is only what a client fills in for an argument that was not given."""
    if isinstance(value, list | tuple):
        return all(map(is_left_out, value))
    if isinstance(value, str):
        return not value.strip()
    return value is None


def _field_data(value: Any) -> dict[str, Any]:
    """A dataclass's fields as JSON's types. A report also says whether it is `ok`."""
    from brain_git.findings import Report  # Late, since a read that prints text has no report.

    data = {field.name: plain_data(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Report):
        return {"ok": value.ok, **data}
    return data

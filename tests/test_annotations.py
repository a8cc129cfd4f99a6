"""From Python 3.14, a method named `list` hides the builtin from its class's annotations."""

import inspect
import sys
from functools import cached_property

import pytest


def methods():
    """conftest.py has imported every module."""
    modules = [module for name, module in sys.modules.items() if name.startswith("brain_git.")]
    for module in modules:
        for _, kind in inspect.getmembers(module, inspect.isclass):
            if kind.__module__ == module.__name__:
                for member in vars(kind).values():
                    if isinstance(member, property | cached_property):
                        yield member.fget if isinstance(member, property) else member.func
                    elif inspect.isfunction(member):
                        yield member


@pytest.mark.skipif(sys.version_info < (3, 14), reason="older versions evaluate them on import")
def test_every_method_can_be_inspected():
    found, broken = list(methods()), []
    for method in found:
        try:
            inspect.signature(method)
        except (AttributeError, NameError, TypeError):
            broken.append(method.__qualname__)
    assert found
    assert broken == []

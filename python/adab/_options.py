"""Keyword options, which are the command's long options with underscores."""

import difflib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike, fspath
from typing import TypeAlias, TypeVar

from adab import _native

Path: TypeAlias = str | PathLike[str]
Option: TypeAlias = bool | float | Path | Sequence[Path] | None

_T = TypeVar("_T")
_NAMES = frozenset(name.replace("-", "_") for name in _native.option_names())


def arguments(options: Mapping[str, Option]) -> tuple[str, ...]:
    """The options as the command would get them."""
    for name in options.keys() - _NAMES:
        close = difflib.get_close_matches(name, _NAMES, n=1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise TypeError(f"{name!r} is not an option{hint}")
    return flags(options)


def flags(options: Mapping[str, Option]) -> tuple[str, ...]:
    """The same for the options of any command, which checks them itself."""
    return tuple(word for name in options for word in _words(name, options[name]))


def _words(name: str, value: Option) -> Iterator[str]:
    flag = "--" + name.replace("_", "-")
    if value is True:
        yield flag
    elif value is False:
        # It differs from leaving the option out where a folder remembers it.
        yield f"--off={name}"
    elif isinstance(value, str | PathLike):
        yield f"{flag}={fspath(value)}"
    elif isinstance(value, Mapping | bytes):
        kind = type(value).__name__
        raise TypeError(f"{name} takes text, a number or a list of them, not {kind}")
    elif isinstance(value, Iterable):
        for each in value:
            yield from _words(name, each)
    elif value is not None:
        yield f"{flag}={value}"


def build(make: Callable[[tuple[str, ...]], _T], words: tuple[str, ...]) -> _T:
    """Calls `make`, with the options in its complaints named as keywords."""
    try:
        return make(words)
    except ValueError as error:
        message = re.sub(r"--([a-z-]+)(?: <\S+>)?", _as_keyword, str(error))
        raise ValueError(message) from None


def _as_keyword(flag: re.Match[str]) -> str:
    name = flag[1].replace("-", "_")
    return name if name in _NAMES else flag[0]

"""Keyword arguments as the library's options. Each means what the flag of its name does."""

import ctypes
import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, TypeGuard, TypeVar, cast

from ._native import Ids, OpenOpts, QueryOpts, Strings, on_warning

Path = str | os.PathLike[str]
Time = int | str
Texts = str | Iterable[str]
Numbers = int | Iterable[int]


class OpenOptions(TypedDict, total=False):
    salvage: bool
    no_cache: bool
    no_inline: bool
    jobs: int
    with_paths: Path | Iterable[Path]
    cache_dir: Path
    metadata: Path
    arch: str
    span_rules: Texts
    energy: Path | Iterable[Path]
    project: Path
    toc: Path
    path_maps: Texts
    symfs: Path
    kallsyms: Path


class QueryOptions(TypedDict, total=False):
    begin: Time
    end: Time
    duration: Time
    cpus: Numbers
    pids: Numbers
    tids: Numbers
    comms: Texts
    names: Texts
    where: Texts
    by: str
    columns: Texts
    sort: Texts
    limit: int
    measure: str
    functions: Texts
    callers: str
    callees: str
    operations: int


Options = TypeVar("Options", OpenOptions, QueryOptions)

_OPEN_FLAGS = {"salvage": 1 << 0, "no_cache": 1 << 1, "no_inline": 1 << 2}


def encode(value: Any) -> bytes:
    """Of text, a path, or an integer, which may be NumPy's. A float would have lost digits."""
    is_text = isinstance(value, str | bytes | os.PathLike)
    encoded = os.fsencode(value if is_text else str(operator.index(value)))
    if b"\0" in encoded:
        raise ValueError(f"{value!r} has a NUL in it")
    return encoded


def _is_many(value: object) -> TypeGuard[Iterable[Any]]:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def listed(value: Any) -> list[Any]:
    return list(value) if _is_many(value) else [value]


def some(name: str, value: Any) -> list[Any]:
    """To the library an empty list means all, which a list that came out empty does not."""
    if items := listed(value):
        return items
    raise ValueError(f"{name} is empty; to have all, leave it out")


def lasting(options: Options) -> Options:
    """A copy that can be used again, as an iterator among them could not."""
    copy = {key: list(each) if _is_many(each) else each for key, each in options.items()}
    return cast(Options, copy)


def strings(value: Any) -> "ctypes.Array[ctypes.c_char_p]":
    items = [*map(encode, listed(value)), None]
    return (ctypes.c_char_p * len(items))(*items)


def _number(name: str, value: Any, least: int, bits: int) -> int:
    """ctypes would wrap one that is out of range."""
    number = operator.index(value)
    if not least <= number < 1 << bits:
        raise ValueError(f"{name} takes a number from {least} to 2**{bits} - 1, not {number}")
    return number


def _set(opts: ctypes.Structure, name: str, value: Any) -> None:
    kind: Any = {field[0]: field[1] for field in opts._fields_}[name]
    if name in ("cpus", "pids", "tids", "comms", "names", "functions", "columns"):
        value = some(name, value)
    if kind is Ids:
        setattr(opts, name[:-1] + "_count", len(value))
        value = (ctypes.c_int64 * len(value))(*(_number(name, each, 0, 63) for each in value))
    elif kind is Strings:
        value = strings(value)
    elif name in ("columns", "sort"):
        value = b",".join(map(encode, listed(value)))
    elif kind is ctypes.c_char_p:
        value = encode(value)
    else:
        value = _number(name, value, 1, 8 * ctypes.sizeof(kind))
    setattr(opts, name, value)


def _fill(opts: ctypes.Structure, options: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    opts.size = ctypes.sizeof(opts)
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"there is no option {name!r}; there are {', '.join(known)}")
        if name in _OPEN_FLAGS:
            opts.flags |= _OPEN_FLAGS[name] if value else 0
        elif value is not None:
            _set(opts, name, value)


def open_opts(options: OpenOptions) -> OpenOpts:
    opts = OpenOpts(warn=on_warning)
    _fill(opts, options, OpenOptions.__annotations__)
    return opts


def query_opts(options: QueryOptions) -> QueryOpts:
    opts = QueryOpts()
    _fill(opts, options, QueryOptions.__annotations__)
    return opts

"""Runs that several claims read are made once."""

import dataclasses
import hashlib
import inspect
import os
import pickle
import time
import warnings
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import nullcontext
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from lemmalab.arithmetic.conversion import in_floats, recorded
from lemmalab.arithmetic.number import current, using
from lemmalab.claims.learners import Learner
from lemmalab.errors import FaultyLearner

P = ParamSpec("P")
T = TypeVar("T")

SECONDS_EACH, SECONDS_PER_BYTE = 1e-3, 2e-8  # of CPU time. A result that took less than their sum is cheap
FEW_BYTES, MANY_BYTES = 2 * 10**8, 15 * 10**8  # the deep profile comes back to a run after 1e9 bytes of others


def _affordable_bytes() -> int:
    """A quarter of the memory for each core. What a run computes later may be as large again."""
    try:
        for_each_core = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") // (os.cpu_count() or 1)
    except (AttributeError, ValueError, OSError):  # as on Windows
        return 2 * FEW_BYTES
    return min(max(for_each_core // 4, FEW_BYTES), MANY_BYTES)


class _Kept:
    """The latest results. The learner's class is part of each key, so nothing here outlives an edit."""

    def __init__(self, *, most_results: int, most_bytes: int) -> None:
        self._results: OrderedDict[Hashable, tuple[Any, list[np.ndarray[Any, Any]]]] = OrderedDict()
        self._holders = Counter[int]()  # of each array, by its id. One function often hands on another's result
        self._bytes, self._most_results, self._most_bytes = 0, most_results, most_bytes

    def __contains__(self, key: Hashable) -> bool:
        return key in self._results

    def __getitem__(self, key: Hashable) -> Any:
        self._results.move_to_end(key)
        return self._results[key][0]

    def __setitem__(self, key: Hashable, result: Any) -> None:
        self._results[key] = result, (arrays := list(_arrays(result)))
        self._hold(arrays)
        while len(self._results) > 1 and (len(self._results) > self._most_results or self._bytes > self._most_bytes):
            self._release(self._results.popitem(last=False)[1][1])

    def _hold(self, arrays: list[np.ndarray[Any, Any]]) -> None:
        for array in arrays:
            if id(array) not in self._holders:
                self._bytes += array.nbytes
            self._holders[id(array)] += 1

    def _release(self, arrays: list[np.ndarray[Any, Any]]) -> None:
        for array in arrays:
            self._holders[id(array)] -= 1
            if not self._holders[id(array)]:
                self._bytes -= array.nbytes
                del self._holders[id(array)]


# They are kept apart, so that thousands of results which are quickly made again do not push out a learner's runs.
_CHEAP = _Kept(most_results=3000, most_bytes=FEW_BYTES)
_COSTLY = _Kept(most_results=30_000, most_bytes=_affordable_bytes())


def _kept(key: Hashable, compute: Callable[[], Any]) -> Any:
    if not (stores := [store for store in (_CHEAP, _COSTLY) if key in store]):
        began = time.process_time()
        try:
            result = compute()
        except FaultyLearner as fault:
            result = fault
        seconds, size = time.process_time() - began, sum(array.nbytes for array in _arrays(result))
        stores = [_CHEAP if seconds < SECONDS_EACH + SECONDS_PER_BYTE * size else _COSTLY]
        stores[0][key] = result
    if isinstance(result := stores[0][key], FaultyLearner):
        raise result
    return result


def shared(function: Callable[P, T]) -> Callable[P, T]:
    """Keep the function's results, so that each set of inputs costs one run. A claim's `run` gets this by itself.

    If it has a parameter `learner`, it always runs in floats. A rigorous evaluation then takes the numbers in its
    result, which may be a dataclass, exactly as they were recorded.
    """
    if getattr(function, "is_shared", False):
        return function
    signature = inspect.signature(function)

    @wraps(function, updated=())
    def once(*args: P.args, **kwargs: P.kwargs) -> T:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        if not isinstance(learner := bound.arguments.get("learner"), Learner):
            if current():
                return function(*args, **kwargs)
            learner = None
        bound.arguments.update(in_floats(dict(bound.arguments)))

        def compute() -> T:
            with using(None), warnings.catch_warnings(action="ignore"), learner.timed() if learner else nullcontext():
                return function(*bound.args, **bound.kwargs)

        key, about = _key(bound.arguments), learner and (learner.cls, learner.is_default, learner.seconds)
        result = cast(T, _kept((function, about, key), compute)) if key else compute()
        return recorded(result) if learner else result

    once.is_shared = True  # type: ignore[attr-defined]
    return once


def _key(arguments: dict[str, Any]) -> bytes | None:
    """None if an argument is of a kind that cannot be told from others."""
    digest = hashlib.sha256()

    def add(value: object) -> None:
        if isinstance(value, np.ndarray) and value.dtype != object:
            digest.update(f"{value.dtype}{value.shape}".encode())
            digest.update(np.ascontiguousarray(value).data)
        elif (parts := _parts(value)) is not None:
            digest.update(f"{type(value).__name__}{len(parts)}".encode())
            for part in parts:
                add(part)
        else:
            digest.update(pickle.dumps(value.item() if isinstance(value, np.generic) else value))

    try:
        add({name: value for name, value in arguments.items() if not isinstance(value, Learner)})
    except (pickle.PicklingError, TypeError, AttributeError):
        return None
    return digest.digest()


def _parts(value: Any) -> list[Any] | None:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [getattr(value, field.name) for field in dataclasses.fields(value)]
    return list(value.items()) if isinstance(value, dict) else list(value) if isinstance(value, list | tuple) else None


def _arrays(value: object) -> Iterator[np.ndarray[Any, Any]]:
    if isinstance(value, np.ndarray):
        yield value
    for part in _parts(value) or ():
        yield from _arrays(part)

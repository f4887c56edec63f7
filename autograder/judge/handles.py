"""What a test holds: the `student` and `reference` fixtures, and objects that stay in a sandbox."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from autograder.sandbox.protocol import Operation
from autograder.testing.attempt import CheckFailed

if TYPE_CHECKING:
    from autograder.judge.conversation import Conversation


class Namespace:
    """A notebook's global names."""

    def __init__(self, conversation: "Conversation") -> None:
        object.__setattr__(self, "__conversation__", conversation)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__conversation__.get(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__conversation__.set(name, value)

    def __probe__(self, probe: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        return self.__conversation__.ask(Operation.PROBE, (probe, args), "the notebook")

    def __repr__(self) -> str:
        return "<the notebook>"


class Handle:
    """An object that stays in the sandbox. It never equals anything, and is never true."""

    __slots__ = ("__conversation__", "__number__", "__label__")
    __array_ufunc__ = None

    def __init__(self, conversation: "Conversation", number: int, label: str) -> None:
        for slot, value in zip(self.__slots__, (conversation, number, label), strict=True):
            object.__setattr__(self, slot, value)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__conversation__.ask(Operation.GETATTR, (self, name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__conversation__.ask(Operation.SETATTR, (self, name, value), name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.__conversation__.ask(Operation.CALL, (self, args, kwargs), self.__label__)

    def __probe__(self, probe: Callable[..., Any], args: tuple[Any, ...]) -> Any:
        call: tuple[Any, ...] = probe, (self, *args), {}
        return self.__conversation__.ask(Operation.CALL, call, self.__label__)

    def __getitem__(self, key: Any) -> Any:
        return self.__conversation__.ask(Operation.GETITEM, (self, key), self.__label__)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.__conversation__.ask(Operation.SETITEM, (self, key, value), self.__label__)

    def __len__(self) -> int:
        return self.__conversation__.ask(Operation.LEN, (self,), self.__label__)

    def __iter__(self) -> Iterator[Any]:
        return self.__conversation__.ask(Operation.ITER, (self,), self.__label__)

    def __next__(self) -> Any:
        return self.__conversation__.ask(Operation.NEXT, (self,), self.__label__)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.array(object())  # or NumPy would read it item by item, as a sequence

    def __bool__(self) -> bool:
        # False would pass `assert not x`, and `!=` would pass on any answer but an error.
        problem = "gave an object of its own kind, where a plain value was needed"
        raise CheckFailed(f"`{self.__label__}` {problem}.")

    def __eq__(self, other: object) -> bool:
        return False

    def __ne__(self, other: object) -> bool:
        return bool(self)

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<an object from `{self.__label__}`>"

"""Reads a pickle as plain data: what it would call is written down, and never imported or called.

Python's unpicklers are unfit for strangers' files even with their globals restricted: a dozen
bytes make them allocate gigabytes, and a nested key makes them hash for ever.
"""

import pickletools
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from ganrecipe.errors import quoted
from ganrecipe.models.checkpoints.checkpoint import BadCheckpoint

CROWDED = "holds far more than a model does"

_STEPS = 500_000  # several times what a training snapshot takes
_TEXT = 1 << 25  # characters in all strings together
_DATA = 1 << 32  # bytes in all other values together
_LONGEST = 1 << 28  # bytes in one value

# Nothing that a pickle names is ever run. But a file that names these would attack other programs
# that open it, and its owner should know.
_HOSTILE = (
    *("os.", "posix.", "nt.", "subprocess.", "sys.", "socket.", "shutil.", "runpy.", "importlib."),
    *(f"{module}.{name}" for module in ("builtins", "__builtin__") for name in ("eval", "exec")),
    *("builtins.open", "builtins.__import__", "io.open", "_io.open", "pty.", "webbrowser."),
)
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_LITERALS = (
    *("BININT", "BININT1", "BININT2", "LONG1", "BINFLOAT"),
    *("BINUNICODE", "SHORT_BINUNICODE", "BINSTRING", "SHORT_BINSTRING"),
    *("SHORT_BINBYTES", "BINBYTES", "BINBYTES8", "BYTEARRAY8"),
)


class Extent(NamedTuple):
    """Bytes that are left in the file until they are wanted."""

    start: int
    size: int


@dataclass(eq=False, repr=False, slots=True)
class Call:
    """An object that the pickle asked for: `name(*arguments)`, then given a state and items."""

    name: str
    arguments: Any
    state: Any = None
    items: dict[str, Any] = field(default_factory=dict)


class Pickles:
    """Reads the pickles of one file, which share one allowance of work."""

    def __init__(self) -> None:
        self.steps = self.text = self.data = 0
        self.stored: list[Any] = []  # the persistent ids met, by which torch names its storages

    def read(self, file: IO[bytes]) -> Any:
        """The next pickle. Mappings keep only their string keys, and globals become names."""
        machine = _Machine()
        source: Any = _Bounded(file)
        for opcode, value, _ in pickletools.genops(source):
            self.steps += 1
            self.text += len(value) if isinstance(value, str) else 0
            if self.steps > _STEPS or self.text > _TEXT or self.data > _DATA:
                raise BadCheckpoint(CROWDED)
            if opcode.name == "BINPERSID":
                self.stored.append(machine.stack[-1])
            elif isinstance(value, bytes | bytearray):
                self.data += len(value)
                value = Extent(file.tell() - len(value), len(value))
            machine.run(opcode.name, value)
        return machine.stack.pop()


class _Bounded:
    """A file that does not allocate whatever length it is asked for."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def read(self, size: int) -> bytes:
        return self.file.read(size) if size <= _LONGEST else b""

    def readline(self) -> bytes:
        return self.file.readline(1000)


class _Machine:
    """The opcodes of protocols 2 to 5, as the pickletools module describes them."""

    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.marks: list[int] = []
        self.memo: dict[int, Any] = {}

    def run(self, opcode: str, value: Any) -> None:
        match opcode:
            case "PROTO" | "FRAME" | "STOP" | "READONLY_BUFFER":
                pass
            case "MARK":
                self.marks.append(len(self.stack))
            case "BINPUT" | "LONG_BINPUT" | "MEMOIZE":
                self.memo[len(self.memo) if value is None else value] = self.stack[-1]
            case "APPEND" | "APPENDS" | "ADDITEMS":
                items = self._take(1 if opcode == "APPEND" else None)
                if not isinstance(self.stack[-1], Call):  # a subclass of list, which nothing reads
                    self.stack[-1].extend(items)
            case "POP" | "POP_MARK":
                self._take(1 if opcode == "POP" else None)
            case "SETITEM" | "SETITEMS":
                items = self._take(2 if opcode == "SETITEM" else None)
                pairs = zip(items[::2], items[1::2], strict=True)
                target = self.stack[-1]
                mapping = target.items if isinstance(target, Call) else target
                mapping.update(pair for pair in pairs if isinstance(pair[0], str))
            case "BUILD":
                [state] = self._take(1)
                self.stack[-1].state = state
            case _:
                self.stack.append(self._make(opcode, value))

    def _make(self, opcode: str, value: Any) -> Any:
        if opcode in _LITERALS or opcode in _CONSTANTS:
            return _CONSTANTS.get(opcode, value)
        match opcode:
            case "BINGET" | "LONG_BINGET":
                return self.memo[value]
            case "EMPTY_DICT":
                return {}
            case "EMPTY_LIST" | "EMPTY_SET":
                return []
            case "TUPLE" | "FROZENSET":
                return tuple(self._take(None))
            case "TUPLE1" | "TUPLE2" | "TUPLE3":
                return tuple(self._take(int(opcode[-1])))
            case "GLOBAL" | "STACK_GLOBAL":
                return _name(*(value.split(" ") if value else self._take(2)))
            case "REDUCE" | "NEWOBJ" | "NEWOBJ_EX":
                name, arguments, *_ = self._take(3 if opcode == "NEWOBJ_EX" else 2)
                return Call(name if isinstance(name, str) else "", arguments)
            case "BINPERSID":
                return Call("persistent", self.stack.pop())
        raise ValueError(opcode)

    def _take(self, count: int | None) -> list[Any]:
        """The top of the stack: `count` items, or all that follow the last mark."""
        start = self.marks.pop() if count is None else len(self.stack) - count
        items, self.stack[start:] = self.stack[start:], []
        return items


def _name(module: str, attribute: str) -> str:
    name = ".".join((module[:100], attribute[:100]))
    if name.startswith(_HOSTILE):
        raise BadCheckpoint(
            f"holds Python objects ({quoted(name)}), which could run code, and not just tensors"
        )
    return name

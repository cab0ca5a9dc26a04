"""Compiling with Numba: once for each computer, whatever happens to its cache or is typed meanwhile."""

import signal
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Nothing allocates, so references need no counting.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_COMPILED = (
    *("compiling", "lanes", "unrolling", "elementary"),
    *("posterior", "density", "tape", "cholesky", "coupling", "whitened"),
)
_SOURCES = zlib.crc32(b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _COMPILED))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    return cast(Function, _Kernel(function))


def helper(function: Function) -> Function:
    """Compile a function that only compiled code calls."""
    return cast(Function, njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS)(function))


class _Kernel:
    """Numba runs whatever its cache holds, so a damaged file would crash every fit. We keep a checksum."""

    def __init__(self, function: Callable[..., None]) -> None:
        # Numba's cache watches only the function's own file, so the others' contents go into its name.
        function.__qualname__ += f"_{_SOURCES:08x}"
        self.function = function
        self.compiled: Any = None
        self.seal: Path | None = None
        self.sealed = 0
        self.lock = threading.Lock()

    def __call__(self, *arguments: object) -> None:
        if self.compiled is None:
            with self.lock, _interrupts_deferred():
                if self.compiled is None:
                    self.compiled = self._load(arguments)
        self.compiled(*arguments)
        if self.seal and self.sealed < len(self.compiled.overloads):
            self.sealed = len(self.compiled.overloads)
            if self.compiled.stats.cache_misses:
                with suppress(OSError):
                    self.seal.write_bytes(self._checksum(self.seal.parent))

    def _load(self, arguments: tuple[object, ...]) -> Any:
        compiled = njit(nogil=True, **_OPTIONS)(self.function)
        signature = tuple(map(compiled.typeof_pyval, arguments))
        try:
            compiled.enable_caching()
            seal = Path(compiled.stats.cache_path, f"{self.function.__qualname__}.checksum")
            if not seal.exists() or seal.read_bytes() != self._checksum(seal.parent):
                for file in self._files(seal.parent):
                    file.unlink(missing_ok=True)
            compiled.compile(signature)
            self.seal = seal
        except (OSError, RuntimeError):
            # With nowhere to write, or a full disk, each process compiles for itself.
            if not compiled.signatures:
                compiled = njit(nogil=True, **_OPTIONS)(self.function)
                compiled.compile(signature)
        return compiled

    def _files(self, folder: Path) -> list[Path]:
        return sorted(folder.glob(f"*.{self.function.__qualname__}-*.nb[ic]"))

    def _checksum(self, folder: Path) -> bytes:
        return b"%08x" % zlib.crc32(b"".join(file.read_bytes() for file in self._files(folder)))


@contextmanager
def _before_each(kind: str, call: Callable[[], None]) -> Iterator[None]:
    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, started: event.Event) -> None:
            call()

        def on_end(self, ended: event.Event) -> None:
            pass

    with event.install_listener(kind, Listener()):
        yield


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if Numba finds nothing in its cache and starts to compile."""
    waiting = [notify]

    def notify_once() -> None:
        if waiting:
            waiting.pop()()

    with _before_each("numba:compile", notify_once):
        yield


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """Hold Ctrl-C until Numba is between passes: inside LLVM's callbacks it would be printed and lost."""
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield
        return
    held: list[int] = []

    def deliver() -> None:
        if held and threading.current_thread() is threading.main_thread():
            usual(held.pop(), None)

    signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        with _before_each("numba:run_pass", deliver):
            yield
    finally:
        signal.signal(signal.SIGINT, usual)
    deliver()

"""What a computation is seen to do: the files, folders, modules and variables that it uses.

Python reports these through its audit hooks (PEP 578) and its monitoring of calls (PEP 669). One
trace is active in a process at a time, and hears every thread that is not `muted`.
"""

# Paths stay text here, since a link must keep its own name and these functions run very often.
# ruff: noqa: PTH110, PTH112, PTH118, PTH120

import hashlib
import importlib
import importlib.util
import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from luckbar.errors import InputError
from luckbar.support.digests import FileDigests, digest_data, visible_members
from luckbar.support.source import PACKAGE
from luckbar.support.tracking.places import STANDARD_LIBRARY, is_hidden, is_installed, users_path
lazy from luckbar.support.tracking.reach import words_in

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_SYSTEM = ("/etc/", "/usr/share/", "/usr/lib/", "/System/", "/Library/")
_BOOKKEEPING = re.compile(r"__pycache__|\.cpython-[\w.-]+\.pyc\b|\.(egg|dist)-info|\.nb[ic]\b")
_OWN_CACHES = tuple(str(PACKAGE / "support" / name) for name in ("jit.py", "syntax.py"))
# Libraries start these programs, as scikit-learn does to count the cores. They read no user's file.
_DESCRIBE_THE_MACHINE = frozenset({"lscpu", "sysctl", "uname", "ldconfig", "fc-list", "nvidia-smi"})
_READS_SOURCE = ("importlib", "linecache", "tokenize", "zipimport")
# Functions are known by their id, since what the user's code calls need not be hashable.
_PROBES = frozenset(
    map(id, (Path.exists, Path.is_file, Path.is_dir, os.path.exists, os.path.isfile, os.path.isdir))
)
_MEASURES = frozenset(map(id, (Path.stat, os.stat, os.path.getsize)))
_IMPORTERS = frozenset(map(id, (importlib.import_module, __import__)))
_ENVIRONMENT_HELPERS = ("os", "collections.abc", "_collections_abc", "posixpath", "ntpath")


@dataclass(frozen=True)
class TraceRules:
    """What a trace needs to know, in whichever process it is taken.

    Attributes
    ----------
    root
        The project's folder.
    digests_file
        Where the hashes of unchanged files are kept.
    results_file
        A file that may not be read, since the computation's own outcome changes it.
    generated
        The files and folders that luckbar makes. They are left out of a folder's listing.
    real_root, started
        In a trial run, ``root`` is a copy of ``real_root``, made at the time ``started``, and
        no file outside the copy may be changed.
    """

    root: Path
    digests_file: Path | None = None
    results_file: Path | None = None
    generated: frozenset[Path] = frozenset()
    real_root: Path | None = None
    started: float = 0


@dataclass
class Trace:
    """What has been seen so far. Paths are absolute.

    Attributes
    ----------
    read
        The digest of each file when it was first read. A listed folder ends in a separator.
    written
        The files that were written, moved or removed.
    named
        Paths that the user's code gave to a library or a program, which may have opened them.
    built
        Paths that the user's code joined together.
    temporary
        The files and folders that `tempfile` made for it.
    probed
        Paths of which the user's code asked whether they exist.
    modules, imported
        The user's files that ran as code, and the names that were imported by a call.
    variables, looked_up
        A digest of each environment variable that the user's code read, and the names of those
        that a library read.
    commands
        The command lines of the programs that were started.
    copied_environment, opened_database, started_thread
        Whether it took all the environment variables at once, opened an SQLite database, whose
        contents may lie in several files, or started a thread.
    """

    rules: TraceRules
    read: dict[str, str] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    named: set[str] = field(default_factory=set)
    built: set[str] = field(default_factory=set)
    temporary: set[str] = field(default_factory=set)
    probed: set[str] = field(default_factory=set)
    modules: dict[str, str] = field(default_factory=dict)
    imported: set[str] = field(default_factory=set)
    variables: dict[str, str] = field(default_factory=dict)
    looked_up: set[str] = field(default_factory=set)
    commands: set[str] = field(default_factory=set)
    copied_environment: bool = False
    opened_database: bool = False
    started_thread: bool = False

    def absorb(self, other: Trace) -> None:
        """Add what a task has seen. The first sight of a file is the one that counts."""
        self.copied_environment |= other.copied_environment
        self.opened_database |= other.opened_database
        for name, mine in vars(self).items():
            if isinstance(mine, set):
                mine.update(vars(other)[name])
            elif isinstance(mine, dict):
                for key, digest in vars(other)[name].items():
                    mine.setdefault(key, digest)

    def stored(self) -> dict[str, Any]:
        """What has been seen, as JSON data."""
        parts = {name: part for name, part in vars(self).items() if name != "rules"}
        return {name: sorted(one) if isinstance(one, set) else one for name, one in parts.items()}

    @classmethod
    def from_stored(cls, rules: TraceRules, stored: dict[str, Any]) -> Trace:
        """The inverse of `stored`."""
        parts: Any = {n: set(one) if isinstance(one, list) else one for n, one in stored.items()}
        return cls(rules, **parts)

    def size(self) -> int:
        """A count that grows whenever something new is seen."""
        parts = (part for part in vars(self).values() if isinstance(part, dict | set))
        return sum(map(len, parts)) + self.copied_environment + self.opened_database


_active: Trace | None = None
_muted: WeakKeyDictionary[threading.Thread, bool] = WeakKeyDictionary()
_stopped: WeakKeyDictionary[threading.Thread, bool] = WeakKeyDictionary()


def activate(trace: Trace | None) -> Trace | None:
    """Let ``trace`` hear this process, and return the one that did so before."""
    global _active
    _install()
    before, _active = _active, trace
    return before


def active_trace() -> Trace | None:
    """The trace that hears this process now."""
    return _active


@contextmanager
def muted(is_muted: bool = True) -> Iterator[None]:
    """Keep what this thread does, and the threads that it starts, out of every trace."""
    thread = threading.current_thread()
    before, _muted[thread] = _muted.get(thread, False), is_muted
    try:
        yield
    finally:
        _muted[thread] = before


def stop(thread: threading.Thread) -> None:
    """Make a thread that was abandoned fail when it next touches a file or starts a program."""
    _stopped[thread] = True


@lru_cache(maxsize=4)
def shared_digests(file: Path | None) -> FileDigests:
    """This process's memory of the hashes of files."""
    return FileDigests(file)


def digest_listing(folder: Path, rules: TraceRules) -> str:
    """The hash of the names in a folder."""
    try:
        members = set(visible_members(folder)) - rules.generated
        return digest_data(sorted(member.name for member in members))
    except OSError:
        return ""


def digest_variable(name: str, value: str | None) -> str:
    """The hash of a variable's value. A short one can be guessed from it, so never publish it."""
    return hashlib.sha256(ascii((name, value)).encode()).hexdigest()


def _is_temporary(path: str, since: float) -> bool:
    """Whether a file is in the system's temporary folder, and is no older than ``since``."""
    is_old = os.path.exists(path) and Path(path).stat().st_ctime < since
    return not is_old and Path(path).resolve().is_relative_to(Path(tempfile.gettempdir()).resolve())


def discard_old_bytecode(compiled: Path) -> None:
    """Python misses an edit that keeps a file's size and falls in the same second as the last."""
    with suppress(OSError, ValueError):
        source = Path(importlib.util.source_from_cache(str(compiled)))
        if compiled.stat().st_mtime_ns <= source.stat().st_ctime_ns:
            compiled.unlink()


@cache
def _install() -> None:
    tempfile.gettempdir()  # its first call writes a file while it holds a lock that the hook needs
    sys.addaudithook(_hear)
    _watch_environment()
    free = [tool for tool in (4, 3, 5, 2) if sys.monitoring.get_tool(tool) is None]
    sys.monitoring.use_tool_id(free[0], "luckbar")
    sys.monitoring.register_callback(free[0], sys.monitoring.events.CALL, _on_call)
    sys.monitoring.set_events(free[0], sys.monitoring.events.CALL)
    sys.monitoring.register_callback(free[0], sys.monitoring.events.PY_RETURN, _on_joined)
    for join in (Path.__truediv__, Path.joinpath, os.path.join):
        sys.monitoring.set_local_events(free[0], join.__code__, sys.monitoring.events.PY_RETURN)


def _hear(event: str, details: tuple[Any, ...]) -> None:
    if (handler := _HANDLERS.get(event)) is None:
        return
    thread = threading.current_thread()
    if thread in _stopped:
        raise SystemExit
    if handler is _on_thread:
        _on_thread(thread, getattr(details[0], "__self__", None))
    elif (trace := _active) and not _muted.get(thread):
        with muted():
            handler(trace, *details)


class _Caller(NamedTuple):
    """Who caused an event.

    It is ``direct`` if only the standard library stands between it and the user's code,
    ``setting_up`` if a library is being imported or luckbar is tending its caches, and
    ``for_source`` if Python itself is looking for or at source code.
    """

    direct: bool
    setting_up: bool
    for_source: bool


def _calling_frame() -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename == __file__:
        frame = frame.f_back
    return frame


def _caller() -> _Caller:
    direct, for_source, frame = True, False, _calling_frame()
    while frame and is_installed(file := frame.f_code.co_filename):
        module = str(frame.f_globals.get("__name__"))
        if file in _OWN_CACHES or frame.f_code.co_name == "<module>":
            return _Caller(False, module != "__main__", for_source)
        for_source |= module.startswith(_READS_SOURCE)
        direct &= file.startswith(STANDARD_LIBRARY) and "-packages" not in file
        frame = frame.f_back
    return _Caller(direct and frame is not None, False, for_source)


def _is_housekeeping(trace: Trace, path: str, caller: _Caller) -> bool:
    """Whether a file is a library's own affair: its settings, its cache, a font."""
    if _BOOKKEEPING.search(path):
        return True
    if Path(path).is_relative_to(trace.rules.real_root or trace.rules.root):  # holds the copy too
        return caller.setting_up
    return caller.setting_up or (
        not caller.direct and (path.startswith(_SYSTEM) or is_hidden(path, trace.rules.root))
    )


def _on_open(trace: Trace, file: Any, _: Any, flags: int) -> None:
    if not (path := users_path(file)):
        return
    if path.endswith(".pyc"):
        discard_old_bytecode(Path(path))
    caller = _caller()
    if _is_housekeeping(trace, path, caller) or os.path.isdir(path):
        return
    is_read = not flags & (os.O_WRONLY | os.O_TRUNC) and path not in trace.written
    if is_read and path not in trace.read:
        if Path(path) == trace.rules.results_file:
            raise results_as_input()
        if not (caller.for_source and path.endswith((".py", ".pyc", ".zip"))):
            trace.read[path] = shared_digests(trace.rules.digests_file).of(Path(path))
    if flags & _WRITING:
        _on_change(trace, path)


def results_as_input() -> InputError:
    """The error for a computation that reads the file that it is stored in."""
    return InputError(
        "results.json cannot be an input, as every run changes it.",
        mend="Give the config `version: 2` and `needs: [NAME]`, and read context.results[NAME]. "
        "A figure's argument holds all results.",
    )


def _on_change(trace: Trace, file: Any, *_: Any) -> None:
    path, rules = users_path(file), trace.rules
    if not path or _is_housekeeping(trace, path, _caller()):
        return
    if rules.real_root and not (place := Path(path).resolve()).is_relative_to(rules.root):
        in_project = place.is_relative_to(rules.real_root)
        if in_project or not _is_temporary(path, rules.started):
            raise InputError(
                f"A trial run may not change {place}.",
                mend="Write to the path that context.output() returns for it.",
            )
    trace.written.add(path)


def _on_remove(trace: Trace, file: Any, folder_descriptor: int) -> None:
    """`shutil.rmtree`, which has its own event, gives bare names within a folder that is open."""
    if folder_descriptor < 0:
        _on_change(trace, file)


def _on_rename(trace: Trace, source: Any, target: Any, *_: Any) -> None:
    _on_change(trace, source)
    _on_change(trace, target)


def _on_listing(trace: Trace, folder: Any) -> None:
    path = users_path("." if folder is None else folder)
    if path and (key := os.path.join(path, "")) not in trace.read:
        caller = _caller()
        is_search = caller.for_source and (path in map(os.path.abspath, sys.path) or _is_import())
        if not is_search and not _is_housekeeping(trace, path, caller):
            trace.read[key] = digest_listing(Path(path), trace.rules)


def _is_import() -> bool:
    """Whether the import system itself made the call that is being heard."""
    frame = _calling_frame()
    return bool(frame and frame.f_code.co_filename.startswith("<frozen importlib"))


def _on_exec(trace: Trace, code: CodeType) -> None:
    path = users_path(getattr(code, "co_filename", None))
    if path.endswith(".py") and path not in trace.modules and os.path.exists(path):
        trace.modules[path] = shared_digests(trace.rules.digests_file).of(Path(path))


def _on_process(trace: Trace, *details: Any) -> None:
    if _caller().setting_up:
        return
    words = [word for part in details[:2] for word in (part if type(part) is list else [part])]
    words = [os.fsdecode(word) for word in words if isinstance(word, str | bytes | os.PathLike)]
    if words and Path(words[0]).name in _DESCRIBE_THE_MACHINE:
        return
    note_command(trace, words)


def note_command(trace: Trace, words: list[str]) -> None:
    """Add a command line to a trace, with the files that it names."""
    trace.commands.add(" ".join(words))
    for word in words:
        for part in words_in(word):
            _on_named(trace, part)


def _on_named(trace: Trace, value: Any) -> None:
    """Note a path, or the folder of a pattern such as ``data/*.parquet``, if there is one."""
    with suppress(ValueError, TypeError):  # it is some other text
        text, is_pattern, _ = os.path.expanduser(os.fsdecode(value)).partition("*")  # noqa: PTH111
        text = os.path.dirname(text) if is_pattern else text
        if text and os.path.exists(text) and (path := users_path(text)):
            trace.named.add(path)


def _on_database(trace: Trace, file: Any) -> None:
    trace.opened_database |= not _caller().setting_up
    _on_named(trace, file)


def _on_temporary(trace: Trace, path: Any) -> None:
    trace.temporary.add(users_path(path))


def _on_thread(starter: threading.Thread, started: Any) -> None:
    if _muted.get(starter):
        if isinstance(started, threading.Thread):
            _muted[started] = True
    elif _active:
        _active.started_thread = True


_HANDLERS: frozendict[str, Any] = frozendict(
    {"open": _on_open, "exec": _on_exec, "os.rename": _on_rename, "os.remove": _on_remove}
    | {"sqlite3.connect": _on_database}
    | dict.fromkeys(("os.truncate", "shutil.rmtree"), _on_change)
    | dict.fromkeys(("tempfile.mkstemp", "tempfile.mkdtemp"), _on_temporary)
    | {"cpython.PyInterpreterState_New": _on_process}
    | dict.fromkeys(("os.listdir", "os.scandir"), _on_listing)
    | dict.fromkeys(("_thread.start_joinable_thread", "_thread.start_new_thread"), _on_thread)
    | dict.fromkeys(("subprocess.Popen", "_posixsubprocess.fork_exec", "os.system"), _on_process)
    | dict.fromkeys(("os.posix_spawn", "os.spawn", "os.exec", "os.fork"), _on_process)
)


def _on_call(code: CodeType, _: int, function: Any, first: Any) -> Any:
    """Note the paths that the user's code gives to libraries as their first argument.

    Python stops reporting from a line once this returns ``DISABLE``, so other calls cost nothing.
    """
    if is_installed(code.co_filename) or not issubclass(type(first), str | os.PathLike):
        return sys.monitoring.DISABLE
    if id(function) not in _IMPORTERS | _PROBES | _MEASURES:
        package = str(getattr(function, "__module__", None) or "builtins").partition(".")[0]
        if package in sys.stdlib_module_names:
            return sys.monitoring.DISABLE
    if (trace := _active) and not _muted.get(threading.current_thread()):
        if id(function) in _IMPORTERS:
            trace.imported.add(first)
        elif id(function) in _PROBES:
            trace.probed.add(users_path(first))
        elif is_installed(getattr(getattr(function, "__code__", None), "co_filename", __file__)):
            _on_named(trace, first)
        else:
            return sys.monitoring.DISABLE  # the user's own function, whose calls are heard
    return None


def _on_joined(_code: CodeType, _offset: int, path: Any) -> None:
    if _active and not is_installed(sys._getframe(2).f_code.co_filename):
        _active.built.add(users_path(path))


def _watch_environment() -> None:
    """Reading a variable raises no audit event, so `os.environ` gets a class that reports it."""
    base: Any = type(os.environ)
    listed: dict[int, str] = {}  # names that iteration gave, by which a copy reads every variable

    class WatchedEnvironment(base):  # type: ignore[misc]
        def __iter__(self) -> Iterator[str]:
            names = list(super().__iter__())
            listed.clear()
            listed.update((id(name), name) for name in names)
            if _active and not _muted.get(threading.current_thread()):
                _active.copied_environment |= _caller().direct
            return iter(names)

        def __getitem__(self, name: str) -> str:
            try:
                value = super().__getitem__(name)
            except KeyError:
                _on_variable(name, None)
                raise
            if id(name) not in listed:
                _on_variable(name, value)
            return value

    os.environ.__class__ = WatchedEnvironment


def _on_variable(name: str, value: str | None) -> None:
    if (trace := _active) and name not in trace.variables:
        if _muted.get(threading.current_thread()):
            return
        frame = _calling_frame()
        while frame and frame.f_globals.get("__name__") in _ENVIRONMENT_HELPERS:
            frame = frame.f_back
        if frame and not is_installed(frame.f_code.co_filename):
            trace.variables[name] = digest_variable(name, value)
        else:
            trace.looked_up.add(name)

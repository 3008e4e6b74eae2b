"""Importing the user's own code."""

import importlib
import importlib.util
import os
import re
import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from luckbar.errors import InputError
from luckbar.support.documents import shown
from luckbar.support.source import PACKAGE, SourceTree
from luckbar.support.syntax import outline
from luckbar.support.text import did_you_mean
from luckbar.support.tracking.modules import OwnModules
from luckbar.support.tracking.places import is_installed
from luckbar.support.tracking.trace import activate, discard_old_bytecode

COPY_PREFIX = "trial-"
"""Starts the name of the folder in ``.luckbar/`` that holds a trial run's copy of a project."""

_WAY_INTO_COPY = re.compile(rf'(?<=")[^"]*[/\\]\.luckbar[/\\]{COPY_PREFIX}\w+')
_FRAME = re.compile(r'^  File "(.*)", line .*\n(?:    .*\n)*', re.MULTILINE)
_REMOTE_WRAPPING = re.compile(r'^(?:.*_RemoteTraceback: ?|""")\n', re.MULTILINE)
_MACHINERY = (
    "<frozen ",
    str(Path(sysconfig.get_path("purelib"), "loky")),
    *(str(PACKAGE / name) for name in ("harness", "support")),
    *(str(Path(traceback.__file__).with_name(name)) for name in ("importlib", "concurrent")),
)


@contextmanager
def importable(code: SourceTree, copy_of: Path | None = None) -> Iterator[None]:
    """Work in a project's folder, with its modules imported afresh. Afterwards, undo all that.

    Parameters
    ----------
    copy_of
        The real project, if this one is a copy. Search paths that lead there are led to the copy.
    """

    def moved(entry: str) -> str:
        place = Path(entry).absolute()
        if copy_of and place.is_relative_to(copy_of) and _may_search(place):
            return str(code.root / place.relative_to(copy_of))
        return str(place)

    path, environment = list(sys.path), dict(os.environ)
    roots = [str(root) for root in code.import_roots if _may_search(root)]
    sys.path[:] = [*roots, *map(moved, path)]
    # A subprocess finds the project by PYTHONPATH, or because the project is installed in place.
    given = [entry for entry in environment.get("PYTHONPATH", "").split(os.pathsep) if entry]
    in_place = [root for root in roots if root in map(moved, filter(None, path))]
    if copy_of and (given or in_place):
        os.environ["PYTHONPATH"] = os.pathsep.join([*map(moved, given), *in_place])
    importlib.invalidate_caches()
    try:
        with chdir(code.root), OwnModules().active():
            yield
    finally:
        activate(None)
        sys.path[:] = path
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)


def _may_search(folder: Path) -> bool:
    """Workers must find the luckbar that is running, also if the project is a checkout of it."""
    return not is_installed(str(folder)) and not (folder / PACKAGE.name / "support").is_dir()


def import_function(code: SourceTree, function: str, where: str) -> tuple[ModuleType, Any]:
    """The module and the function that ``module:function`` names, at ``where`` in a config."""
    files = code.files(function)
    _discard_old_machine_code(files)
    for path in files:
        discard_old_bytecode(Path(importlib.util.cache_from_source(str(path))))
        _require_same_luckbar(code, path)
    module_name, _, name = function.partition(":")
    try:
        module = importlib.import_module(module_name)
    except SystemExit:
        mend = 'Put what it runs as a script under `if __name__ == "__main__":`.'
        raise InputError(f"Importing {module_name} ends the program.", where, mend) from None
    except ModuleNotFoundError as error:
        mend = f"Install {error.name}, or correct the name."
        if f"{module_name}.".startswith(f"{error.name}."):
            mend = (
                "Name a module in the project's folder or its src/, with dots for slashes, "
                "or install it."
            )
        raise InputError(f"There is no module {error.name!r}.", where, mend) from None
    except Exception as error:
        cause = f"Importing {module_name} failed:\n{explain(error)}"
        raise InputError(cause, where) from None
    if not callable(getattr(module, name, None)):
        mend = did_you_mean(name, vars(module)) or "Define it."
        raise InputError(f"{module_name} has no function {name!r}.", where, mend)
    return module, getattr(module, name)


def own_modules(code: SourceTree, functions: list[str]) -> dict[str, Path]:
    """The files that a cluster's workers need beside luckbar, by their path from an import root."""
    files = {_import_path(code, path): path for f in functions for path in code.files(f)}
    return {name.as_posix(): path for name, path in files.items() if name.parts[0] != PACKAGE.name}


def explain(error: BaseException) -> str:
    """An error's traceback, without the frames of the machinery that called the user's code."""
    if isinstance(error, InputError):
        return str(error)
    text = "".join(traceback.format_exception(error))  # a worker's part is only text by now
    text = _FRAME.sub(lambda frame: "" if frame[1].startswith(_MACHINERY) else frame[0], text)
    return _WAY_INTO_COPY.sub("", _REMOTE_WRAPPING.sub("", text)).strip()


def _import_path(code: SourceTree, path: Path) -> Path:
    root = next(root for root in reversed(code.import_roots) if path.is_relative_to(root))
    return path.relative_to(root)


def _discard_old_machine_code(files: list[Path]) -> None:
    """numba's cache misses an edit to a file that a cached function calls into."""
    own = [path for path in files if not path.is_relative_to(PACKAGE)]
    edited = max((path.stat().st_ctime_ns for path in own), default=0)
    for path in own:
        for index in path.parent.glob(f"__pycache__/{path.stem}.*.nbi"):
            with suppress(OSError):
                if index.stat().st_mtime_ns <= edited:
                    index.unlink()


def _require_same_luckbar(code: SourceTree, path: Path) -> None:
    """A checkout of luckbar may not be fingerprinted while another luckbar's code is run."""
    name = _import_path(code, path)
    running = PACKAGE.parent / name
    if name.parts[0] != PACKAGE.name or running.resolve() == path.resolve():
        return
    source = running.read_bytes() if running.exists() else b""
    if outline(source, running).digest != code.outline(path).digest:
        raise InputError(
            f"This file differs from the one that would run, in {PACKAGE}.",
            shown(path),
            "Use this checkout's own environment: `make reproduce`.",
        )

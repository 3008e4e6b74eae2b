"""The fingerprint of source code: the files that a module imports, and what each of them means.

Stored results, compiled kernels, saved sweeps and a cluster's workers are all compared by it.
Nothing is run to find it, and comments, docstrings and formatting do not count.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from luckbar.support.syntax import Import, Outline, outline_file

type _Descent = tuple[list[Path], Path | None]

PACKAGE = Path(__file__).parent.parent
"""The folder of the luckbar that is running."""


class SourceTree:
    """The Python files in a folder, as they stood when each was first looked at.

    Parameters
    ----------
    root
        The folder. Imports that lead out of it are not followed.
    import_roots
        The folders in which an absolute import is looked up.
    """

    def __init__(self, root: Path, import_roots: Sequence[Path]) -> None:
        self.root, self.import_roots = root, tuple(import_roots)
        self._outlines: dict[Path, Outline] = {}
        self._imported: dict[Path, set[Path]] = {}
        self._names: dict[Path, str] = {}
        self._located: dict[tuple[Path, str, str], dict[Path, str]] = {}
        self._found: dict[tuple[Path, str], _Descent] = {}
        self._folder_of_script: dict[Path, list[Path]] = {}

    def files(self, function: str) -> list[Path]:
        """Every file that a module, or a ``module:function``, depends on."""
        return self.reached_from(self._locate(function.partition(":")[0], self.import_roots))

    def reached_from(self, files: Iterable[Path]) -> list[Path]:
        """These files and all that they import, directly or not."""
        reached: set[Path] = set()
        pending = list(files)
        while pending:
            if (path := pending.pop()) not in reached:
                reached.add(path)
                pending += self._imported_by(path)
        return sorted(reached, key=attrgetter("parts"))

    def digests(self, files: Iterable[Path]) -> dict[str, str]:
        """The digest of each file, under its path from the root."""
        named = {
            self._name(one) or "/".join(one.parts[len(self.root.parts) :]): one for one in files
        }
        return {name: self.outline(named[name]).digest for name in sorted(named)}

    def digest(self, files: Iterable[Path]) -> str:
        """One digest of what all these files mean."""
        digests = sorted(self.outline(path).digest for path in files)
        return hashlib.sha256(" ".join(digests).encode()).hexdigest()

    def outline(self, path: Path) -> Outline:
        """The outline of one file."""
        if path not in self._outlines:
            self._outlines[path] = outline_file(path)
        return self._outlines[path]

    def imports(self, path: Path) -> list[Import]:
        """A file's imports, without the names that a package only offers to others."""
        return [one for one in self.outline(path).imports if not self._is_offer(one, path)]

    def follow(self, statement: Import, origin: Path) -> set[Path]:
        """The files that an import statement in the file ``origin`` leads to."""
        return set(self._follow(statement, origin, self.outline(origin).attributes, set()))

    def _name(self, path: Path) -> str:
        """A file's path from the root; "" if it lies outside."""
        if path not in self._names:
            parts, depth = path.parts, len(self.root.parts)  # `relative_to` is far slower
            self._names[path] = "/".join(parts[depth:]) if parts[:depth] == self.root.parts else ""
        return self._names[path]

    def _imported_by(self, path: Path) -> set[Path]:
        if path not in self._imported:
            files = {file for one in self.imports(path) for file in self.follow(one, path)}
            self._imported[path] = set(filter(self._name, files))
        return self._imported[path]

    def _follow(
        self, statement: Import, origin: Path, attributes: set[str], taken: set[tuple[Path, Import]]
    ) -> Iterator[Path]:
        """``taken`` holds the offers followed so far, since packages may offer each other."""
        module, roots = statement.module.lstrip("."), self._roots_for(statement, origin)
        for root in roots:
            for file, name in self._wanted(root, module, statement.name).items():
                yield file
                if name and file.name == "__init__.py":
                    used = {name} if name == statement.name else attributes
                    for offer in self._offers(file, name, used):
                        if offer not in taken:
                            taken.add(offer)
                            yield from self._follow(offer[1], offer[0], attributes, taken)

    def _wanted(self, root: Path, module: str, name: str) -> dict[Path, str]:
        """The files that ``from module import name`` runs, each with the name taken from it."""
        if (root, module, name) not in self._located:
            packages = self._locate(module, [root])
            if not module and (own := root / "__init__.py").is_file():  # from . import name
                packages = [own]
            # A name that is bound to a whole package gives access to all that the package offers.
            wanted = dict.fromkeys(packages, "*")
            if name:
                wanted = dict.fromkeys(self._locate(f"{module}.{name}", [root]), "*")
                wanted |= dict.fromkeys(packages, "") | dict.fromkeys(packages[-1:], name)
            self._located[root, module, name] = wanted
        return self._located[root, module, name]

    def _roots_for(self, statement: Import, origin: Path) -> Sequence[Path]:
        module = statement.module.lstrip(".")
        if level := len(statement.module) - len(module):
            return list(origin.parents)[level - 1 : level]
        if origin not in self._folder_of_script:  # a script imports its neighbours
            is_script = not origin.with_name("__init__.py").exists()
            self._folder_of_script[origin] = [origin.parent] if is_script else []
        roots = [*self.import_roots, *self._folder_of_script[origin]]
        if self.outline(origin).uses_sys_path and not self._locate(module, roots):
            return self._script_folders
        return roots

    def _is_offer(self, statement: Import, file: Path) -> bool:
        """Whether a package imports a name lazily and does not use it itself."""
        is_lazy_name = statement.is_lazy and bool(statement.name) and file.name == "__init__.py"
        return is_lazy_name and statement.alias not in self.outline(file).names

    def _offers(self, package: Path, name: str, used: set[str]) -> Iterator[tuple[Path, Import]]:
        """The imports by which a package loads ``name``, or any name for ``*``, on first use."""
        for statement in self.outline(package).imports:
            if self._is_offer(statement, package) and name in ("*", statement.alias):
                yield package, statement
        if (stub := package.with_suffix(".pyi")).exists():  # the list that lazy-loader reads
            for statement in self.outline(stub).imports:
                if statement.module.startswith(".") and used & {"*", statement.alias}:
                    yield stub, statement

    @cached_property
    def _script_folders(self) -> list[Path]:
        """The folders that a file may have put on ``sys.path``."""
        found = []
        for folder, inner, _ in os.walk(self.root):
            if is_environment(Path(folder)):
                inner.clear()
            else:
                inner[:] = sorted(name for name in inner if not name.startswith((".", "__")))
                found.append(Path(folder))
        return found

    def _locate(self, module: str, roots: Sequence[Path]) -> list[Path]:
        """The files that importing ``module`` runs: its own and those of its packages."""
        return [file for root in roots for file in self._descend(root, module.strip("."))[0]]

    def _descend(self, root: Path, module: str) -> _Descent:
        """The files on the way to ``module``, and the folder of its submodules if it has one."""
        if not module:
            return [], root
        if (root, module) not in self._found:
            parent, _, name = module.rpartition(".")
            files, folder = self._descend(root, parent)
            found, folder = _step(folder, name) if folder else ([], None)
            self._found[root, module] = files + found, folder
        return self._found[root, module]


def own_source() -> SourceTree:
    """The source of the luckbar that is running."""
    return SourceTree(PACKAGE, [PACKAGE.parent])


def is_environment(folder: Path) -> bool:
    """Whether a folder is a virtual environment, or one of conda's."""
    return (folder / "pyvenv.cfg").exists() or (folder / "conda-meta").exists()


def _step(folder: Path, name: str) -> _Descent:
    if name == "*":
        return list(folder.glob("*.py")), None
    inner = f"{folder}{os.sep}{name}"  # Most names lead nowhere, and a `Path` is slow to make.
    is_folder = os.path.isdir(inner)  # noqa: PTH112
    if is_folder and (package := folder / name / "__init__.py").is_file():
        return [package], folder / name
    if os.path.isfile(f"{inner}.py"):  # noqa: PTH113
        return [folder / f"{name}.py"], None
    return [], folder / name if is_folder else None

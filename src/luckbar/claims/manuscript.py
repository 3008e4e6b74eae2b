"""A manuscript: its main file, the files that it includes, and its bibliography."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from luckbar.claims.readers.document import DocumentState
from luckbar.claims.readers.latex import LatexReader, check_definitions
from luckbar.claims.readers.parsed import IncludedFile, ParsedFile
from luckbar.claims.readers.source import Place, SourceFile
from luckbar.errors import InputError
lazy from luckbar.claims.readers.markdown import read_markdown

LATEX_SUFFIXES = (".tex", ".ltx")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
STYLE_FILE = Path(__file__).with_name("luckbar.sty")
"""The LaTeX package that defines ``\\val`` and its relatives."""

IMAGE_SUFFIXES = (".svg", ".pdf", ".png", ".jpg", ".jpeg", ".eps")
_PREAMBLE_ENDS = re.compile(r"^[^%\n]*\\begin\s*\{document\}", re.MULTILINE)
_BIBTEX_ENTRY = re.compile(r"@(?!comment|string|preamble)\w+\s*[{(]\s*([^,\s]+)\s*,", re.IGNORECASE)
_CSL_ENTRY = re.compile(r"""\bid["']?\s*:\s*["']?([^\s"',]+)""")


@dataclass
class Manuscript:
    """The files of one document, the main one first, and the text of each reference by its key."""

    files: list[ParsedFile]
    references: dict[str, str] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        """The main file."""
        return self.files[0].source.path

    @property
    def is_whole(self) -> bool:
        """False for a LaTeX file that is a part of a document, and a chapter of a Quarto book."""
        if self.files[0].latex:
            return is_whole_document(self.files[0].source)
        settings = (folder / "_quarto.yml" for folder in self.path.resolve().parents)
        return not any(path.is_file() and b"chapters:" in path.read_bytes() for path in settings)

    @cached_property
    def markup(self) -> str:
        """The `ParsedFile.markup` of all its files."""
        return "\n".join(parsed.markup() for parsed in self.files)

    @property
    def bibitems(self) -> list[str]:
        """The keys of a LaTeX bibliography that is typed out, in order."""
        return [key for parsed in self.files if parsed.latex for key in parsed.references]

    def image_files(self, target: str) -> list[Path]:
        """The files that an image's ``target`` can mean, with an SVG form first if there is one."""
        subfolders = ["", *(folder for parsed in self.files for folder in parsed.image_folders)]
        folders = [self.path.parent / subfolder for subfolder in subfolders]
        folders += [parsed.source.path.parent for parsed in self.files[1:]]
        for path in (folder / target for folder in folders if target):
            if path.suffix in IMAGE_SUFFIXES:
                choices = [path.with_suffix(".svg"), path] if path.suffix == ".pdf" else [path]
            else:
                choices = [path, *(Path(f"{path}{suffix}") for suffix in IMAGE_SUFFIXES)]
            if found := [choice.resolve() for choice in choices if choice.is_file()]:
                return found
        return []

    def images(self) -> Iterator[tuple[Place, Path]]:
        """Each image file that the manuscript shows outside an exemption, and where it does so."""
        for parsed in self.files:
            exempt = [binding.outer for binding in parsed.bindings if binding.kind == "exempt"]
            for offset, target in parsed.images:
                if not any(start <= offset < end for start, end in exempt):
                    place = parsed.source.place(offset)
                    yield from ((place, path) for path in self.image_files(target))


def is_whole_document(source: SourceFile) -> bool:
    """Whether a LaTeX file begins a document, and is not a part that another file includes."""
    return bool(_PREAMBLE_ENDS.search(source.text))


def parse_file(source: SourceFile, latex: bool) -> ParsedFile:
    """Parse ``source`` alone, without the files that it includes."""
    parsed, document = ParsedFile(source, latex), DocumentState()
    _read(parsed, document)
    check_definitions(document, [parsed])
    return parsed


def read_manuscript(path: Path) -> Manuscript:
    """Read a Markdown or LaTeX manuscript, with every file that it includes.

    Raises
    ------
    InputError
        If the file is of another kind, or an included file is missing or includes itself.
    """
    suffix = path.suffix.lower()
    if suffix not in LATEX_SUFFIXES + MARKDOWN_SUFFIXES:
        mend = "Give a Markdown (.md) or LaTeX (.tex) file, and results after --results."
        raise InputError("This is not a manuscript.", str(path), mend)
    manuscript = Manuscript(_IncludeFollower(path).read_all())
    for parsed in manuscript.files:
        manuscript.references |= parsed.references
        for _, name in parsed.bibliographies:
            manuscript.references |= _read_bibliography(path.parent, name)
    return manuscript


def read_manuscripts(paths: Iterable[Path]) -> list[Manuscript]:
    """Read these files, leaving out those that another of them includes."""
    manuscripts: list[Manuscript] = []
    included: set[Path] = set()
    for path in paths:
        if path.resolve() not in included:
            manuscripts.append(read_manuscript(path))
            included.update(parsed.source.path.resolve() for parsed in manuscripts[-1].files[1:])
    return [manuscript for manuscript in manuscripts if manuscript.path.resolve() not in included]


def _read(parsed: ParsedFile, document: DocumentState, in_preamble: bool = False) -> None:
    if parsed.latex:
        in_preamble = in_preamble or is_whole_document(parsed.source)
        LatexReader(parsed, document, in_preamble).read(0, len(parsed.source.text))
    else:
        read_markdown(parsed, document)


class _IncludeFollower:
    """Reads a main file, and each included file at the point where it is included."""

    def __init__(self, main: Path) -> None:
        self._main = main
        self._document = DocumentState(self._follow)
        self._files: dict[Path, ParsedFile] = {}
        self._being_read: list[Path] = []

    def read_all(self) -> list[ParsedFile]:
        self._read_file(self._main, self._main.suffix.lower() in LATEX_SUFFIXES, in_preamble=False)
        check_definitions(self._document, self._files.values())
        return [
            parsed
            for parsed in self._files.values()
            if parsed.source.path.suffix != ".sty" or parsed.prose.strip()
        ]

    def _read_file(self, path: Path, latex: bool, in_preamble: bool) -> None:
        parsed = self._files[path.resolve()] = ParsedFile(SourceFile.read(path), latex)
        self._being_read.append(path)
        _read(parsed, self._document, in_preamble)
        self._being_read.pop()

    def _follow(self, parent: ParsedFile, included: IncludedFile) -> None:
        where = str(parent.source.place(included.span[0]))
        choices = self._possible_paths(parent, included)
        path = next((choice for choice in choices if choice.is_file()), None)
        if path is None and included.is_optional:
            return  # It may be one of TeX's own files, such as glyphtounicode.
        if path is None:
            raise InputError(f"The input {choices[0]} does not exist.", where, "Mend its name.")
        if path.suffix != ".sty" and any(map(path.samefile, self._being_read)):
            circle = " -> ".join(file.name for file in [*self._being_read, path])
            raise InputError(f"The inclusion is circular: {circle}.", where, "Remove one of them.")
        included.path = path
        if earlier := self._files.get(path.resolve()):
            # It is printed again, and checked once.
            parent.other_digits.append(earlier.source.text)
        else:
            self._read_file(path, included.latex, included.in_preamble)

    def _possible_paths(self, parent: ParsedFile, included: IncludedFile) -> list[Path]:
        name = included.name.strip('"')
        folders = [self._main.parent, parent.source.path.parent]
        if included.latex:
            names = (name, f"{name}.tex") if Path(name).suffix else (f"{name}.tex", name)
            return [folder / name for folder in folders for name in names]
        if name.startswith("/"):  # In Quarto, this is the root of the project.
            folders = list(self._main.resolve().parents)
        return [folder / name.lstrip("/") for folder in folders]


def _read_bibliography(folder: Path, name: str) -> dict[str, str]:
    for path in (folder / name, folder / f"{name}.bib", Path(name)):
        if path.is_file():
            entry = _CSL_ENTRY if path.suffix in (".json", ".yaml", ".yml") else _BIBTEX_ENTRY
            parts = entry.split(SourceFile.read(path).text)
            return dict(zip(parts[1::2], parts[2::2], strict=True))
    return {}

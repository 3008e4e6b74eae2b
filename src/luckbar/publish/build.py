"""A manuscript as PDF and HTML, without a network or a TeX installation."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

lazy import typst

from luckbar.claims.findings import Finding
from luckbar.claims.scope import project_scope
from luckbar.errors import InputError
from luckbar.harness.config import load_configs
from luckbar.harness.project import find_project
from luckbar.publish.notes import BindingNotes
from luckbar.publish.pandoc import TEMPLATES, Node, Pandoc
from luckbar.publish.prepared import PreparedPaper, manuscripts_to_set, prepare, verify_each
from luckbar.publish.printed_numbers import with_numbers_printed
from luckbar.support.documents import shown
from luckbar.support.files import write_atomic

_PDF_KEYWORD = b"Built by luckbar"
_HTML_SIGNATURE = b'<div id="note" role="tooltip"'


@dataclass(frozen=True)
class BuiltPaper:
    """The files written for one manuscript.

    Attributes
    ----------
    findings
        Why the paper is marked as a draft; empty if it is not.
    warnings
        What pandoc could not set as it was written.
    """

    manuscript: Path
    pdf: Path
    html: Path
    findings: list[Finding]
    warnings: list[str]


def build_papers(paths: Sequence[Path] = ()) -> Iterator[BuiltPaper]:
    """Write ``build/NAME.pdf`` and ``build/NAME.html`` for these manuscripts, or for all.

    A paper that fails verification, or differs from the verified text, is marked as a draft.
    """
    project = find_project()
    paths = manuscripts_to_set(project, paths)
    for path in paths:
        _refuse_to_overwrite(*_outputs(path, project.build_dir))
    scope = project_scope(paths)
    notes = BindingNotes(scope.results, load_configs(project))
    for verification in verify_each(scope):
        yield _build(prepare(verification, notes), project.build_dir)


def _outputs(manuscript: Path, folder: Path) -> tuple[Path, Path]:
    return folder / f"{manuscript.stem}.pdf", folder / f"{manuscript.stem}.html"


def _refuse_to_overwrite(pdf: Path, html: Path) -> None:
    """Raise an error if either file exists and was not written by this command."""
    is_our_html = html.is_file() and _HTML_SIGNATURE in html.read_bytes()
    content = pdf.read_bytes() if pdf.is_file() else b""
    is_our_pdf = _PDF_KEYWORD in content or (is_our_html and b"(Typst " in content)
    for path, is_ours in ((pdf, is_our_pdf), (html, is_our_html)):
        if path.exists() and not is_ours:
            cause = "This file was not written by `luckbar paper`, which would overwrite it."
            raise InputError(cause, shown(path), "Move or delete it.")


def _build(paper: PreparedPaper, folder: Path) -> BuiltPaper:
    pandoc, tree = paper.pandoc, with_numbers_printed(paper.tree, paper.parts)
    tree["meta"]["luckbar-draft"] = {"t": "MetaBool", "c": bool(paper.findings)}
    pdf, html = _outputs(paper.manuscript.path, folder)
    with ThreadPoolExecutor(1) as beside:
        page = beside.submit(_html, pandoc, tree)
        contents = {pdf: _pdf(pandoc, tree), html: page.result()}
    for path, content in contents.items():
        write_atomic(path, content)
    return BuiltPaper(paper.manuscript.path, pdf, html, paper.findings, sorted(pandoc.warnings))


def _html(pandoc: Pandoc, tree: Node) -> bytes:
    options = ["--to", "html5", "--mathml", "--embed-resources", "--wrap", "none"]
    options += [] if "title" in tree["meta"] else ["--metadata", "pagetitle=Manuscript"]
    return pandoc.write(tree, *options, "--template", str(TEMPLATES / "paper.html"))


def _floating(blocks: list[Node]) -> Iterator[Node]:
    """The blocks of the text, with those marked that may move to fill the PDF's pages."""
    opening, closing = ({"t": "RawBlock", "c": ["typst", code]} for code in ("#floating[", "]"))
    for block in blocks:
        match block:
            case {"t": "Div", "c": [["", [], []], [{"t": "Table"} as table]]}:
                block = table  # LaTeX's table environment, in which it could not be centred
        is_float = block["t"] in ("Table", "Figure") and "part" in block
        yield from (opening, block, closing) if is_float else (block,)


def _pdf(pandoc: Pandoc, tree: Node) -> bytes:
    tree = tree | {"blocks": list(_floating(tree["blocks"]))}
    source = pandoc.write(
        tree, "--to", "typst-citations", "--template", str(TEMPLATES / "paper.typ")
    )
    root: Any = pandoc.manuscript.resolve().anchor  # images have whole paths
    try:
        return typst.compile(source, root=root)
    except typst.TypstError as error:
        if missing := re.search(r"label `<ref-(.+?)>` does not exist", str(error)):
            cause, mend = f"{missing[1]!r} is not in the bibliography.", "Add it there."
            raise InputError(cause, shown(pandoc.manuscript), mend) from None
        raise InputError(f"typst cannot set this: {error}.", shown(pandoc.manuscript)) from None

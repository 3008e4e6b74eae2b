"""Calls to pandoc, and walks over the tree that it reads a manuscript into."""

import json
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

lazy import pypandoc

from luckbar.errors import InputError
from luckbar.support.documents import shown

type Node = dict[str, Any]

TEMPLATES = Path(__file__).with_name("templates")


class Pandoc:
    """Converts one manuscript, from its own folder, and keeps pandoc's warnings."""

    def __init__(self, manuscript: Path) -> None:
        self.manuscript = manuscript
        self.warnings: dict[str, None] = {}
        self._program = pypandoc.get_pandoc_path()

    def read(self, text: str | bytes, language: str) -> Node:
        """The tree of ``text``, in one of pandoc's input formats."""
        given = text.encode("utf-8", "surrogateescape") if isinstance(text, str) else text
        return json.loads(self._call(["--from", language, "--to", "json"], given))

    def resolve_citations(self, tree: Node) -> Node:
        """``tree`` with its citations written out, and the list of references added."""
        options = ["--citeproc", "--metadata-file", str(TEMPLATES / "defaults.yaml")]
        options += ["--resource-path", f".{os.pathsep}{TEMPLATES}"]
        return json.loads(self.write(tree, "--to", "json", *options))

    def write(self, tree: Node, *options: str) -> bytes:
        """``tree`` in the format that ``options`` ask for."""
        return self._call(["--from", "json", *options], json.dumps(tree).encode())

    def _call(self, options: list[str], given: bytes) -> bytes:
        done = subprocess.run(
            [self._program, *options],
            input=given,
            capture_output=True,
            cwd=self.manuscript.parent,
            # pandoc must find our form of luckbar.sty, which keeps the bindings, first.
            env=os.environ | {"TEXINPUTS": f"{TEMPLATES}{os.pathsep}."},
        )
        said = done.stderr.decode(errors="replace").strip()
        if done.returncode:
            raise InputError(f"pandoc cannot convert this: {said}", shown(self.manuscript))
        self.warnings.update(dict.fromkeys(filter(None, map(str.strip, said.split("[WARNING]")))))
        return done.stdout


def rewrite(tree: Any, change: Callable[[Node], Node]) -> Any:
    """A copy of ``tree`` in which ``change`` has been applied to each element, innermost first."""
    if isinstance(tree, list):
        return [rewrite(item, change) for item in tree]
    if not isinstance(tree, dict):
        return tree
    copy = {key: rewrite(value, change) for key, value in tree.items()}
    return change(copy) if isinstance(copy.get("t"), str) else copy


def rewrite_lists(tree: Any, change: Callable[[list[Any]], list[Any]]) -> Any:
    """As `rewrite`, for a ``change`` that needs to see an element's neighbours."""
    if isinstance(tree, list):
        return change([rewrite_lists(item, change) for item in tree])
    if isinstance(tree, dict):
        return {key: rewrite_lists(value, change) for key, value in tree.items()}
    return tree


def is_element(item: Any, kind: str) -> bool:
    """Whether an item of a list in the tree is an element of this kind."""
    return isinstance(item, dict) and item.get("t") == kind


def elements(tree: Any) -> Iterator[Node]:
    """Every element of ``tree``, outermost first."""
    pending = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            if isinstance(item.get("t"), str):
                yield item
            pending += reversed(item.values())
        elif isinstance(item, list):
            pending += reversed(item)


def span(content: list[Node], classes: list[str], attributes: dict[str, str]) -> Node:
    """An inline container."""
    return {"t": "Span", "c": [["", classes, list(map(list, attributes.items()))], content]}


def word(text: str) -> Node:
    """Inline text."""
    return {"t": "Str", "c": text}


def raw(language: str, code: str) -> Node:
    """Inline markup that only the writer of ``language`` passes on."""
    return {"t": "RawInline", "c": [language, code]}


def words_of(tree: Any) -> str:
    """The plain text of ``tree``, with its formulas as they are typed."""
    pieces = []
    for node in elements(tree):
        if node["t"] in ("Str", "Math", "Code"):
            pieces.append(node["c"] if node["t"] == "Str" else node["c"][1])
        elif node["t"] in ("Space", "SoftBreak", "LineBreak"):
            pieces.append(" ")
    return "".join(pieces)

"""Finds the figures that a manuscript shows from an outdated copy of a project's figure."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from luckbar.claims.findings import Finding
from luckbar.claims.manuscript import IMAGE_SUFFIXES, Manuscript
from luckbar.harness.project import Project
from luckbar.support.documents import shown
lazy from luckbar.harness.manifest import MANIFEST, figure_path, load_manifest

_NAME_IN_METADATA = re.compile(rb"luckbar figure ([\w.-]+\.\w+)")


def outdated_copies(manuscript: Manuscript, project: Project) -> Iterator[Finding]:
    """A finding for each copy of a figure that is not known to equal today's figure.

    An image is a copy of an image under ``results/`` if it has that file's name, or if its
    metadata names that figure, as the metadata of every figure that luckbar draws does.
    """
    images = list(manuscript.images())
    originals = _originals(project) if images else {}
    for place, image in images:
        if message := _why_outdated(image, originals):
            yield Finding(place, "stale", message)


def _originals(project: Project) -> dict[str, list[Path]]:
    """The project's images by name. A file converted from a drawn figure is not one of them."""
    folder = project.figures_dir
    drawn = {figure_path(folder, name).resolve() for name in load_manifest(folder / MANIFEST)}
    drawn_names = {path.with_suffix("") for path in drawn}
    originals = defaultdict(list)
    for path in sorted(project.results_file.parent.resolve().rglob("*.*")):
        is_converted = path not in drawn and path.with_suffix("") in drawn_names
        if path.suffix in IMAGE_SUFFIXES and not is_converted:
            originals[path.stem].append(path)
    return dict(originals)


def _why_outdated(image: Path, originals: dict[str, list[Path]]) -> str:
    if image in originals.get(image.stem, ()):
        return ""
    content = image.read_bytes()
    recorded = _NAME_IN_METADATA.search(content)
    name = Path(recorded[1].decode() if recorded else image.name).stem
    if name not in originals:
        gone = f"{shown(image)} is a copy of the figure {name}, which the project no longer draws."
        return gone if recorded else ""
    same_format = [path for path in originals[name] if path.suffix == image.suffix]
    if not same_format:
        return (
            f"{shown(image)} may be an old copy of {shown(originals[name][0])}, and cannot be "
            "compared with it. Show a format that the config draws, or exempt the image."
        )
    if any(_are_equal(content, path.read_bytes()) for path in same_format):
        return ""
    original = shown(same_format[0])
    return f"{shown(image)} is not the current {original}. Show that file, or copy it again."


def _are_equal(one: bytes, other: bytes) -> bool:
    """Git may change the line endings of an SVG file."""
    return one.replace(b"\r\n", b"\n") == other.replace(b"\r\n", b"\n")

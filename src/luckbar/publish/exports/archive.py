"""A replication archive: what a data editor needs to compute the results again and verify them."""

import re
import zipfile
from collections.abc import Sequence, Set
from dataclasses import replace
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from luckbar.claims.check import Claim
from luckbar.claims.scope import check_scope, project_scope
from luckbar.harness.manifest import MANIFEST, load_manifest
from luckbar.harness.project import Project
from luckbar.harness.provenance import Provenance, load_provenance, save_provenance
from luckbar.harness.results import load_results
from luckbar.publish.exports.archive_contents import ArchiveContents, RunRecords, choose_contents
from luckbar.publish.exports.archive_readme import python_version, readme
from luckbar.publish.prepared import PreparedPaper
from luckbar.publish.requirements import requirement_files
from luckbar.support.digests import visible_members
from luckbar.support.source import PACKAGE
from luckbar.support.tracking.dependencies import first_few
from luckbar.support.tracking.packages import InstalledPackages

ARCHIVE_NAME = "replication.zip"
_FOLDER = "replication"
_REQUIREMENT = re.compile(r"^[A-Za-z0-9][\w.-]*", re.MULTILINE)
_NAMES_LISTED = 10


def write_archive(
    path: Path,
    project: Project,
    papers: list[PreparedPaper],
    claims: list[Claim],
    include: Sequence[Path],
) -> tuple[list[str], list[str]]:
    """Write the archive at ``path``. Return what it lacks, and what fails once it is unpacked."""
    records = RunRecords(
        load_results(project.results_file),
        load_manifest(project.figures_dir / MANIFEST),
        load_provenance(project.provenance_file),
    )
    contents = choose_contents(project, records, papers, include)
    kept_out = [".venv/", "build/", "__pycache__/", *(f"/{name}" for name in contents.withheld)]
    packages = _packages(project, records)
    for name in filter(_is_from_no_index, list(packages)):
        contents.packages_withheld[name] = packages.pop(name)
    generated = requirement_files(packages) | {
        "README.md": readme(project, records, contents, papers, claims).encode(),
        ".python-version": f"{python_version(records)}\n".encode(),
        ".gitignore": "\n".join([*kept_out, ""]).encode(),
        "results/provenance.json": _provenance(project, records, contents),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name, content in generated.items():
            archive.writestr(f"{_FOLDER}/{name}", content)
        for name in sorted(contents.files - generated.keys()):
            archive.write(project.root / name, f"{_FOLDER}/{name}")
    notes = _notes(contents, generated.keys())
    failures = [
        f"Once unpacked, it fails: {message}" for message in _failures(path, papers, project)
    ]
    # An archive that says what it lacks is as good as it can be.
    return (notes + failures, []) if contents.withheld else (notes, failures)


def _notes(contents: ArchiveContents, generated: Set[str]) -> list[str]:
    """What the author should know of the choice of files."""
    notes = [
        f"Not included: {name}, which {why}." for name, why in sorted(contents.withheld.items())
    ]
    # Only make reads a Makefile, and then it is not among these.
    if unrelated := sorted(contents.unrelated - generated - {"Makefile"}):
        notes.append(f"Left out, as no code names them: {first_few(unrelated, _NAMES_LISTED)}.")
    if notes:
        notes.append("To add a file of the project, name it with --include.")
    if guessed := sorted(contents.guessed):
        notes.append(f"Included, as the code mentions them: {first_few(guessed, _NAMES_LISTED)}.")
    return notes + [
        f"Not included: the package {name} {version}, which was not installed from an index."
        for name, version in contents.packages_withheld.items()
    ]


def _packages(project: Project, records: RunRecords) -> dict[str, str]:
    """The versions that computed the results. A command may use any that the project requires."""
    listed = project.root / "requirements.txt"
    names = _REQUIREMENT.findall(listed.read_text("utf-8", "replace")) if listed.is_file() else []
    installed = InstalledPackages()
    packages = {re.sub(r"[-_.]+", "-", name).lower(): installed.version(name) for name in names}
    for record in records.provenance.values():
        packages |= record.dependencies.packages
    return {name: version for name, version in packages.items() if version}


def _is_from_no_index(package: str) -> bool:
    """Whether it came from a folder or a URL, so that its name may find a stranger's package."""
    found = () if package == PACKAGE.name else distributions(name=package)
    return any(one.read_text("direct_url.json") for one in found)


def _provenance(project: Project, records: RunRecords, contents: ArchiveContents) -> bytes:
    """The record without the names of unrelated files, or the listing of a folder that shrinks."""
    present = {
        place.as_posix() for name in contents.files for place in (Path(name), *Path(name).parents)
    }

    def shrinks(name: str) -> bool:
        folder = project.root / name
        members = visible_members(folder) if name.endswith("/") and folder.is_dir() else ()
        return any(Path(name, member.name).as_posix() not in present for member in members)

    def trimmed(record: Provenance) -> Provenance:
        files = {
            name: None if shrinks(name) or name in ("requirements.txt", "README.md") else digest
            for name, digest in record.dependencies.files.items()
            if name not in contents.unrelated
        }
        return replace(record, dependencies=replace(record.dependencies, files=files))

    with TemporaryDirectory(prefix="luckbar-") as folder:
        path = Path(folder, project.provenance_file.name)
        save_provenance(path, {name: trimmed(one) for name, one in records.provenance.items()})
        return path.read_bytes()


def _failures(path: Path, papers: list[PreparedPaper], project: Project) -> list[str]:
    """What ``luckbar verify`` finds in the archive, unpacked in another place."""
    with TemporaryDirectory(prefix="luckbar-") as folder, zipfile.ZipFile(path) as archive:
        archive.extractall(folder)
        root = Path(folder, _FOLDER).resolve()
        chosen = [root / p.manuscript.path.resolve().relative_to(project.root) for p in papers]
        return [found.message for found in check_scope(project_scope(chosen, root)).findings]

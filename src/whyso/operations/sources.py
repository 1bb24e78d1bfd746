"""What was read as records, and what looks like records but was passed over."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from whyso.base import git, secrets
from whyso.base.layout import SETTINGS, is_within
from whyso.base.messages import tr
from whyso.base.vocabulary import REVIEWED_LAYERS, Layer
from whyso.formats import adr, kinds, places
from whyso.formats.format import Format
from whyso.index import discovery
from whyso.index.catalog import Filter
from whyso.operations.workspace import Workspace

_OTHER_ENDINGS = tuple(".txt .org .html .docx .doc .pdf .odt .textile .yaml .yml .csv".split())
_MOST_READ = 300  # other documents that are opened, the shallowest first
_MOST_FOLDERS = 20_000


class Source(NamedTuple):
    path: str  # a file, or a folder with a closing slash
    layer: Layer
    entries: int


class PassedOver(NamedTuple):
    path: str
    message: str  # a whole sentence that names the path and the remedy


class Survey(NamedTuple):
    read: list[Source]
    passed_over: list[PassedOver]


def survey(workspace: Workspace) -> Survey:
    """For `init` and `doctor`. It looks at every file's name, and so is too slow for other commands."""
    with workspace.index.open() as catalog:
        formats = {path: kinds.named(name) for path, name in catalog.files().items()}
        problems = catalog.problems()
        entries = catalog.newest(Filter(layers=REVIEWED_LAYERS))
    shown = {secrets.safe_path(path): kind for path, kind in formats.items()}  # as entries give their paths
    counts = Counter((_source_of(each.path, shown[each.path]), shown[each.path].layer) for each in entries)
    passed_over = list(problems.items())
    fruitless = shown.keys() - {entry.path for entry in entries} - problems.keys()
    for path in (path for path in formats if secrets.safe_path(path) in fruitless):
        if (
            formats[path] in (kinds.LOG, kinds.NAMED)
            and len(discovery.document_text(workspace.root, path)) > 1000
        ):
            message = tr(
                "{path} is searched, but no entry was found in it. Give each decision a heading.", path=path
            )
            passed_over.append((path, message))
    real = {
        workspace.layout.relative(os.path.realpath(os.path.join(workspace.root, path))) for path in formats
    }
    unread = [path for path in set(_all_paths(workspace)) - real - formats.keys() if path.isprintable()]
    passed_over += _passed_over(workspace.root, sorted(unread, key=lambda path: (path.count("/"), path)))
    for glob in discovery.named_sources(workspace.root):
        if not any(re.match(discovery.glob_pattern(glob), path) for path in formats):
            passed_over.append(
                (glob, tr("No document matches the source {glob}. Mend or remove it.", glob=glob))
            )
    return Survey(
        [Source(path, layer, count) for (path, layer), count in sorted(counts.items())],
        [_masked(*each) for each in sorted(dict(reversed(passed_over)).items())],
    )


def _masked(path: str, message: str) -> PassedOver:
    return PassedOver(secrets.safe_path(path), secrets.safe(message))


def _source_of(path: str, kind: Format) -> str:
    """Files of which there are many count by their folder."""
    if kind is kinds.ADR:
        return f"{adr.folder_of(path) or '.'}/"
    if kind is kinds.EMBEDDED and path.lower().endswith(("design.md", "research.md")):
        return re.sub(r"(?i)\b(specs|openspec)/.*", r"\1/", path)
    is_one_of_many = kind in (kinds.DAILY, kinds.DIARY, kinds.STAGED) or "/inbox/" in path
    return f"{os.path.dirname(path)}/" if is_one_of_many else path


def _all_paths(workspace: Workspace) -> Iterator[str]:
    """The project's files and links, bar what git ignores and what others wrote."""
    root = workspace.root
    if workspace.layout.git_dir:
        listed = git.paths(root, "ls-files", "--cached", "--others", "--exclude-standard")
        yield from (path for path in listed if places.FOREIGN_FOLDERS.isdisjoint(path.lower().split("/")))
        return
    for _, (folder, inner, file_names) in zip(range(_MOST_FOLDERS), os.walk(root), strict=False):
        inner[:] = [name for name in inner if name not in places.FOREIGN_FOLDERS and name != ".git"]
        links = [name for name in inner if os.path.islink(os.path.join(folder, name))]
        yield from (workspace.layout.relative(os.path.join(folder, name)) for name in (*file_names, *links))


def _passed_over(root: str, paths: list[str]) -> Iterator[tuple[str, str]]:
    opened = 0
    sampled: Counter[str] = Counter()
    for path in paths:
        place = places.place_of(path.lower())
        as_own = place._replace(is_foreign=False)
        folder = os.path.dirname(path) or path
        is_document = place.name.endswith(places.DOCUMENT_ENDINGS)
        looks_like_records = places.is_log(as_own) or (places.is_adr(as_own) and places.is_numbered(as_own))
        shown = path if places.is_log(as_own) else folder
        if "." not in place.name[1:] and _is_link_out(root, path):
            yield (
                path,
                tr(
                    "{path} is a link that leads out of the project, so it is not read. Copy the records in.",
                    path=path,
                ),
            )
        elif looks_like_records and is_document and place.is_foreign:
            yield (
                shown,
                _remedy(tr("{path} is among tests or samples, so it is not read.", path=shown), shown),
            )
        elif looks_like_records and is_document:
            yield shown, tr("{path} is not read until git knows of it. Run `git add` on it.", path=shown)
        elif looks_like_records and not place.is_foreign and place.name.endswith(_OTHER_ENDINGS):
            yield (
                shown,
                tr(
                    "{path} is not Markdown, reStructuredText or AsciiDoc. Convert it to have it read.",
                    path=path,
                ),
            )
        elif is_document and not place.is_foreign and opened < _MOST_READ and sampled[folder] < 10:
            opened += 1
            sampled[folder] += 1
            yield from _by_text(root, path)


def _by_text(root: str, path: str) -> Iterator[tuple[str, str]]:
    place = places.place_of(path.lower())
    if places.is_adr_folder(place.folder) or place.name == "contributing.md" or "template" in place.name:
        return  # about records
    text = discovery.document_text(root, path)
    folder = os.path.dirname(path) or path
    is_proposal = re.search(r"\b(?:rf[cd]s?|proposals?|[kp]eps?|enhancements)\b", place.folder)
    if places.is_numbered(place) and (is_proposal or adr.has_status(text)):
        yield folder, _remedy(tr("{path} has numbered documents that may be decisions.", path=folder), folder)
    elif place.folder and adr.is_record(text) and adr.has_status(text):
        yield path, _remedy(tr("{path} reads like a decision.", path=path), path)
    elif re.search(rf"(?im)^#{{2,6}} .*(?:{places.DECISIONS})", text) and kinds.EMBEDDED.parse(text, path, 1):
        yield path, _remedy(tr("{path} has a section of decisions.", path=path), path)


def _remedy(finding: str, path: str) -> str:
    remedy = tr('To read it, add "{path}" to `sources` in {settings}.', path=path, settings=SETTINGS)
    return f"{finding} {remedy}"


def _is_link_out(root: str, path: str) -> bool:
    if not (places.is_adr_folder(path.lower().rpartition("/")[2]) or path.lower() in ("doc", "docs")):
        return False
    return not is_within(root, os.path.realpath(os.path.join(root, path)))

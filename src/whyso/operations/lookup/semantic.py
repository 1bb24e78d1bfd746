"""`semantic`: turning search by meaning on and off, and readying it for a question."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from whyso.base.errors import BusyError, RefusedError
from whyso.base.messages import tr
from whyso.operations.workspace import Workspace
from whyso.search.semantic import setting

if TYPE_CHECKING:
    from whyso.search.candidates import Meaning
    from whyso.search.semantic.vectors import Vectors

DEFAULT_MODEL = "ibm-granite/granite-embedding-97m-multilingual-r2"
_DEFAULT_REVISION = "835ad14087e140460703cf0fae09f97d469d65c2"
_EMBEDDED_PER_SEARCH = 20_000  # characters: a second or two

_open: dict[str, "Vectors"] = {}  # by project root


class SemanticStatus(NamedTuple):
    on: bool
    model: str = ""
    folder: str = ""
    entries: int = 0
    embedded: int = 0


def turn_on(workspace: Workspace, model: str = "") -> SemanticStatus:
    """Use `model`, a Hugging Face name or a folder, in all of this user's projects, and embed this one.

    With no `model`, the one that is on stays. Run again, it goes on where it stopped.
    """
    with _explained():
        chosen = _chosen(workspace, model)
        vectors = _vectors(workspace, chosen)
        vectors.encoder.question("Why?")  # a model that does not work is never saved
        setting.save(chosen)
        missing = vectors.missing(workspace.index)
        vectors.prune()
        size = sum(missing.values())
        advance = (
            workspace.progress(tr("embedding"), size) if size > _EMBEDDED_PER_SEARCH else lambda done: None
        )
        vectors.fill(workspace.index, missing, advance)
    return status(workspace)


def turn_off(workspace: Workspace) -> SemanticStatus:
    """Search by words alone again. The model and the vectors stay in the user's cache."""
    with _explained(), suppress(FileNotFoundError):
        os.unlink(setting.path())
    _open.pop(workspace.root, None)
    return SemanticStatus(False)


def status(workspace: Workspace) -> SemanticStatus:
    """Whether search by meaning is on, and how much of this project it covers."""
    if not (chosen := setting.load()):
        return SemanticStatus(False)
    with _explained():
        vectors = _vectors(workspace, chosen)
        missing = len(vectors.missing(workspace.index))
    return SemanticStatus(True, *chosen, len(vectors.facts), len(vectors.facts) - missing)


def meaning_of(workspace: Workspace, question: str) -> "Meaning | None":
    """What `rank` needs to search by meaning, if that is on and works. Call it with the index closed."""
    if not (chosen := setting.load()):
        return None
    try:
        with _explained():
            from whyso.search.semantic.fusion import Fusion

            vectors = _vectors(workspace, chosen)
            _catch_up(workspace, vectors)
            return Fusion(vectors, workspace.index, question)
    except BusyError:
        raise
    except RefusedError as error:
        workspace.warn(
            tr("Searching by words alone. {why} `whyso semantic on` or `off` settles this.", why=error)
        )
        return None


def _catch_up(workspace: Workspace, vectors: "Vectors") -> None:
    missing = vectors.missing(workspace.index)
    sums = accumulate(missing.values(), initial=0)
    now = {row: size for row, size in missing.items() if next(sums) < _EMBEDDED_PER_SEARCH}
    if now:
        vectors.fill(workspace.index, now, lambda done: None)
    if left := len(missing) - len(now):
        workspace.warn(
            tr(
                "{count:,} entries are found only by their words until `whyso semantic on` embeds them.",
                count=left,
            )
        )


def _chosen(workspace: Workspace, model: str) -> setting.Choice:
    from whyso.search.semantic import download

    current = setting.load()
    if not model and current and os.path.isdir(current.folder):
        return current
    name = model or (current.name if current else DEFAULT_MODEL)
    folder = os.path.realpath(os.path.join(workspace.folder, os.path.expanduser(name)))
    # A clone may hold a folder under the default's name; only one that the user names is taken.
    if model and os.path.isdir(folder):
        return setting.Choice(folder, folder)
    return setting.Choice(name, download.fetch(name, _DEFAULT_REVISION if name == DEFAULT_MODEL else None))


def _vectors(workspace: Workspace, chosen: setting.Choice) -> "Vectors":
    from whyso.search.semantic import encoder, vectors

    known = _open.get(workspace.root)
    if not known or known.key != encoder.key_of(chosen.folder):
        known = _open[workspace.root] = vectors.Vectors(workspace.root, chosen.folder)
    return known


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise RefusedError(
            "Search by meaning needs {name}. In whyso's clone, run `pip install '.[semantic]'`.",
            name=error.name,
        ) from error
    except OSError as error:
        raise RefusedError("Cannot use whyso's folders in your home folder: {error}.", error=error) from error

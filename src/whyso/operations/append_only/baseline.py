"""The records as they were at a base commit, and what has been added to them or changed in them since."""

import re
from collections.abc import Iterable
from functools import cached_property

from whyso.base import files, git
from whyso.base.entries import Entry
from whyso.base.errors import Parameter, RefusedError, UnreadableError
from whyso.base.layout import DAILY_LOGS, TEAM_STAGING, journal_name
from whyso.formats import labels
from whyso.operations.append_only import compare
from whyso.operations.append_only.compare import Violation
from whyso.operations.append_only.ledger import Block, Ledger, is_append_only, is_staged, paired
from whyso.operations.workspace import Workspace

_UNDECODED = "\ufffd\ufdd0"  # with a noncharacter, which no real text has
_DEEPEN = "Fetch the whole history: `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout."


def merge_bases(workspace: Workspace, ref: str) -> list[str]:
    """Where HEAD and `ref` last met: more than one commit only after criss-cross merges."""
    root = workspace.root
    if not workspace.layout.git_dir:
        raise RefusedError(
            "{base} needs a git repository, and this project is not in one.", base=Parameter("base")
        )
    commit, head = git.commit_of(root, ref), git.commit_of(root, "HEAD")
    found = git.ask(root, "merge-base", "--all", commit, head).split() if commit and head else []
    if found in ([commit], [head]):
        return found
    cut_off = git.cut_off_commits(root)
    # A nearer meeting point could lie past the cut.
    if cut_off and (not found or cut_off & set(git.ask(root, "rev-list", f"{commit}...{head}").split())):
        raise RefusedError(f"This clone is shallow, so where HEAD left {ref!r} cannot be told. {_DEEPEN}")
    if not commit:
        raise RefusedError(f"Git knows no commit called {ref!r}. Fetch it, or check the spelling.")
    if not found:
        raise RefusedError(f"HEAD and {ref!r} have no history in common. Name the branch that this one left.")
    return found


def text_at(root: str, commit: str, path: str) -> str:
    return _as_text(git.contents(root, [f"{commit}:{path}"])[0] if commit else b"", path)


class Baseline:
    """The append-only files among `paths`, against `commit`. With no commit, everything is new."""

    def __init__(self, root: str, commit: str, paths: Iterable[str]) -> None:
        self.root, self.commit = root, commit
        self.changes: list[tuple[str, Violation]] = []
        self._added: dict[str, dict[int, Block]] = {}
        self._blobs = _append_only_blobs(root, commit) if commit else {}
        self._new_files = {p for p in paths if p not in self._blobs and is_append_only(p)}
        self._texts = self._differing_texts()
        for path, (old, new) in self._texts.items():
            changes, self._added[path] = compare.compare(path, old, new)
            # An entry that was not UTF-8 has to change before anyone can read it.
            self.changes += [(path, change) for change in changes if _UNDECODED not in change.old.text]
        self._follow_folded_entries()

    def is_new(self, entry: Entry) -> bool:
        """Whether the base lacked a journal or daily entry."""
        if entry.path in self._new_files and entry.path not in self._added:
            return True
        return entry.line in self._added.get(entry.path, ())

    def new_places(self) -> dict[str, int]:
        """For each file that has new entries, the first line at which one may be."""
        return dict.fromkeys(self._new_files, 1) | {path: min(at) for path, at in self._added.items() if at}

    def text(self, path: str) -> str:
        return self._texts[path][0] if path in self._texts else text_at(self.root, self.commit, path)

    def current_text(self, path: str) -> str:
        return _as_text(files.readable_bytes(self.root, path), path)

    @cached_property
    def paths(self) -> set[str]:
        return set(git.paths(self.root, "ls-tree", "-r", "--name-only", self.commit) if self.commit else ())

    def _differing_texts(self) -> dict[str, tuple[str, str]]:
        """Mostly a file is as it was or has only grown, which its hash shows without asking git for it."""
        texts, unknown = {}, []
        for path, (blob, size) in self._blobs.items():
            data = files.readable_bytes(self.root, path)
            if not git.starts_with_blob(data, blob, size):
                unknown.append(path)
            elif len(data) > size:
                texts[path] = (_as_text(data[:size], path), _as_text(data, path))
        olds = git.contents(self.root, [f"{self.commit}:{path}" for path in unknown])
        for path, old in zip(unknown, olds, strict=True):
            texts[path] = (_as_text(old, path), self.current_text(path))
        return texts

    def _follow_folded_entries(self) -> None:
        """An entry may leave a staged file or a split log if it has arrived, intact, where it belongs."""
        gone = {(p, c.line) for p, c in self.changes if c.is_gone and (is_staged(p) or is_split_log(p))}
        if not gone:
            return
        journal = journal_name(self.root)
        old_journal = Ledger(journal, self.text(journal))
        sources = [Ledger(path, self.text(path), old_journal) for path in sorted({p for p, _ in gone})]
        left = [b for ledger in sources for b in ledger.blocks if (ledger.path, b.section.line) in gone]
        for path in self._new_files:
            self._added[path] = {b.section.line: b for b in Ledger(path, self.current_text(path)).blocks}
        days = {f"{DAILY_LOGS}/{block.entry.date}.md" for block in left if block.is_daily and block.entry}
        places = sorted({journal, *days, *filter(is_staged, self._added)})
        ledgers = {path: Ledger(path, self.current_text(path)) for path in places}
        for path in filter(is_staged, ledgers):
            ledgers[path].journal = ledgers[journal]
        present = [block for ledger in ledgers.values() for block in ledger.blocks]
        moved = set()
        for old, new in paired(left, present, edits_too=False).items():
            if compare.is_intact(old, new, was_last=True):
                moved.add((old.ledger.path, old.section.line))
                self._added.get(new.ledger.path, {}).pop(new.section.line, None)
        self.changes = [(p, c) for p, c in self.changes if not c.is_gone or (p, c.line) not in moved]


def is_split_log(path: str) -> bool:
    """Whether a file among the daily logs is dated, but not named for its day alone."""
    if not path.lower().startswith(f"{DAILY_LOGS}/") or len(labels.date_in(path)) < 10:
        return False
    return not re.fullmatch(r"(?i)\d{4}-\d\d-\d\d\.md", path.rpartition("/")[2])


def _append_only_blobs(root: str, commit: str) -> dict[str, tuple[str, int]]:
    """The hash and size of each, by path."""
    listed = git.paths(root, "ls-tree", "--long", commit)
    listed += git.paths(root, "ls-tree", "--long", "-r", commit, "--", DAILY_LOGS, TEAM_STAGING)
    blobs = {}
    for item in listed:
        facts, _, path = item.partition("\t")
        _, kind, blob, size = facts.split()
        if kind == "blob" and is_append_only(path) and "\n" not in path:
            if not size.isdigit():
                raise RefusedError(f"This clone lacks the base's {path}. Clone without --filter.")
            blobs[path] = (blob, int(size))
    return blobs


def _as_text(data: bytes, path: str) -> str:
    try:
        return files.as_text(data, path)
    except UnreadableError:
        escaped = data.decode("utf-8-sig", "surrogateescape")
        return files.plain_newlines(re.sub("[\udc80-\udcff]", _UNDECODED, escaped))

"""Looking for entries, by id, in the places that this worktree's index does not cover."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from whyso.base import files, git, git_state
from whyso.base.layout import ANNOTATIONS, STAGED_JOURNAL, TEAM_STAGING, Layout, journal_name, names_in
from whyso.operations.second_copy.store import OWN_ID

_BLOBS_AT_ONCE = 8
# Files that name a commit which git has set aside until a merge or a rebase ends.
_SET_ASIDE = (
    "MERGE_AUTOSTASH",
    *(f"rebase-{kind}/{name}" for kind in ("merge", "apply") for name in ("autostash", "orig-head")),
)
# Ids, which are held for as long as these files keep their fingerprints or stay absent.
Holder = tuple[set[str], dict[str, int]]


class Search:
    """Takes ids out of `missing` as it finds them. `paths` gives, by id, the files that may have each.

    `blobs` has the ids in each blob that was looked at, of those `wanted`. Pass it as `known` the next time.
    """

    def __init__(
        self,
        layout: Layout,
        paths: Mapping[str, Sequence[str]],
        wanted: Collection[str] = (),
        known: Mapping[str, set[str]] | None = None,
    ) -> None:
        self.missing = set(paths)
        self.holders: list[Holder] = []
        self.blobs: dict[str, set[str]] = {}
        self._layout, self._paths = layout, paths
        self._wanted, self._known = {*paths, *wanted}, known or {}

    def in_worktrees(self) -> None:
        where = self._layout
        for root in dict.fromkeys([where.root, where.main_root, *git_state.linked_worktrees(where.git_dir)]):
            staged = [f"{TEAM_STAGING}/{name}" for name in names_in(os.path.join(root, TEAM_STAGING))]
            # Staged files first: an entry that is folded meanwhile is then seen in one file or the other.
            for path in (*staged, *self._likely_paths(root)) if os.path.isdir(root) else ():
                if self.missing:
                    fingerprints = files.fingerprints_or_zero([os.path.join(root, path)])
                    self._note(_ids_in(files.readable_bytes(root, path)), fingerprints)

    def in_git(self) -> None:
        """Search HEAD, the index, the branches and the stashes."""
        git_dir = self._layout.git_dir
        common = git_state.common_dir(git_dir)
        # A branch stops counting once HEAD has merged it, so every answer lasts only until HEAD moves.
        shared = [f"{git_dir}/{name}" for name in ("HEAD", "logs/HEAD", "reftable/tables.list")]
        shared += [f"{common}/packed-refs", f"{common}/reftable/tables.list"]
        revisions = {"HEAD": f"{common}/refs/heads/{git_state.branch(git_dir)}", "": f"{git_dir}/index"}
        revisions |= {name: f"{common}/{name}" for name in self.branches()} | self._stashes(common)
        fingerprints = {name: files.fingerprints_or_zero([*shared, file]) for name, file in revisions.items()}
        self.in_revisions(fingerprints)

    def in_revisions(self, fingerprints: Mapping[str, dict[str, int]]) -> None:
        """HEAD and the index come first. What they lack of HEAD's own history was taken out, as by
        `git revert`, and a branch that left HEAD before then would not bring it back."""
        taken_out: set[str] = set()
        for revision, ids in self._ids_at(fingerprints):
            if ids & self.missing - taken_out and revision not in ("HEAD", ""):
                forks = git.lines(self._layout.root, "merge-base", "HEAD", revision)
                taken_out.update(*(had for _, had in self._ids_at(list(forks))))
            self._note(ids - taken_out, fingerprints[revision])
            if self.missing <= taken_out:
                break

    def _ids_at(self, revisions: Iterable[str]) -> Iterator[tuple[str, set[str]]]:
        """The ids in each distinct blob, with the first revision that has it."""
        root, paths = self._layout.root, self._likely_paths(self._layout.root)
        places = [(revision, path) for revision in revisions for path in paths]
        first: dict[str, str] = {}
        for (revision, _), blob in zip(places, git.blobs(root, map(":".join, places)), strict=True):
            if blob:
                first.setdefault(blob, revision)
        self.blobs |= {blob: self._known[blob] for blob in first if blob in self._known}
        for blob, revision in first.items():
            if blob not in self.blobs:
                batch = [each for each in first if each not in self.blobs][:_BLOBS_AT_ONCE]
                found = (_ids_in(data) & self._wanted for data in git.contents(root, batch))
                self.blobs |= zip(batch, found, strict=True)
            yield revision, self.blobs[blob]

    def branches(self) -> list[str]:
        """Those that HEAD has not merged, newest first."""
        listing = ("for-each-ref", "--sort=-committerdate", "--format=%(refname)")
        root, refs = self._layout.root, ("refs/heads", "refs/remotes")
        try:
            return git.ask(root, *listing, "--no-merged=HEAD", *refs).split()
        except git.GitError:  # HEAD has no commit yet
            return git.ask(root, *listing, *refs).split()

    def _stashes(self, common: str) -> dict[str, str]:
        """Each stash's trees (the work tree, the index and untracked files), with the file that lists it."""
        root, git_dir = self._layout.root, self._layout.git_dir
        commits = dict.fromkeys(git.stashes(root), f"{common}/logs/refs/stash")
        for path in (f"{git_dir}/{name}" for name in _SET_ASIDE):
            if (commit := files.readable_bytes(*os.path.split(path)).strip()).isalnum():
                commits[commit.decode()] = path
        return {commit + part: path for commit, path in commits.items() for part in ("", "^2", "^3")}

    def _likely_paths(self, root: str) -> list[str]:
        own = sorted(
            {path for identity in self.missing for path in self._paths[identity] if "\n" not in path}
        )
        return list(dict.fromkeys([STAGED_JOURNAL, *own, ANNOTATIONS, journal_name(root)]))

    def _note(self, ids: set[str], fingerprints: dict[str, int]) -> None:
        if found := ids & self.missing:
            self.holders.append((found, fingerprints))
            self.missing -= found


def _ids_in(data: bytes) -> set[str]:
    return {identity.decode() for identity in re.findall(OWN_ID.encode(), data)}

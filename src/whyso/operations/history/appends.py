"""Stretches of history in which a file only grew.

Git blame compares every version of a file with the one before, which for a journal takes time quadratic in
its commits. Where commits only appended, the versions' sizes already say which commit brought each line.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from whyso.base import git

_SHORTEST = 16  # blame is quick enough on fewer commits
_MOST_SPLITS = 6  # a log that grows at the top would otherwise be read in every version


class Version(NamedTuple):
    commit: str
    date: str
    blob: str
    size: int


class Stretch(NamedTuple):
    versions: list[Version]  # oldest first
    lengths: list[int]  # of each, in lines

    def origins(self, first: int, count: int) -> Iterator[tuple[int, Version]]:
        """For lines of the last version: each offset from `first` at which another commit's lines start."""
        start, end = (bisect_right(self.lengths, line - 1) for line in (first, first + count - 1))
        for at in range(max(start, 1), min(end + 1, len(self.versions))):
            yield max(self.lengths[at - 1] + 1 - first, 0), self.versions[at]


def stretches(root: str, path: str) -> dict[str, Stretch]:
    """By the last commit of each."""
    found, candidates = {}, _growing(root, path)
    for _ in range(_MOST_SPLITS):
        long = [versions for versions in candidates if len(versions) >= _SHORTEST]
        candidates = []
        for versions, text in zip(long, git.contents(root, [each[-1].blob for each in long]), strict=True):
            sizes = [version.size for version in versions]
            # An edit in between would move the end of an earlier version into the middle of a line.
            are_whole_lines = all(text[size - 1 : size] == b"\n" for size in sizes)
            if are_whole_lines and git.starts_with_blob(text, versions[0].blob, sizes[0]):
                lengths = accumulate(text.count(b"\n", *span) for span in pairwise([0, *sizes]))
                found[versions[-1].commit] = Stretch(versions, list(lengths))
            else:
                candidates += [versions[: len(versions) // 2], versions[len(versions) // 2 :]]
    return found


def _growing(root: str, path: str) -> list[list[Version]]:
    """The file's versions, in series in which each follows the one before and is longer."""
    changes, commit, date = [], "", ""
    log = ("log", "--topo-order", "--reverse", "--raw", "--no-abbrev", "--no-renames", "--format=%H %as")
    for line in git.lines(root, *log, "--", f":(literal){path}"):
        if line.startswith(":"):
            changes.append((commit, date, *line.split()[2:4]))
        elif line:
            commit, _, date = line.partition(" ")
    if len(changes) < _SHORTEST:
        return []
    sizes = blob_sizes(root, [blob for *_, blob in changes])
    series: list[list[Version]] = []
    for commit, date, old_blob, blob in changes:
        if not (series and series[-1][-1].blob == old_blob and sizes[old_blob] < sizes[blob]):
            series.append([])
        series[-1].append(Version(commit, date, blob, sizes[blob]))
    return series


def blob_sizes(root: str, blobs: list[str]) -> dict[str, int]:
    """0 for one that is missing."""
    asked = "".join(f"{blob}\n" for blob in blobs).encode()
    sizes = git.run(root, "cat-file", "--batch-check=%(objectsize)", stdin=asked) if blobs else b""
    return {blob: int(n) if n.isdigit() else 0 for blob, n in zip(blobs, sizes.splitlines(), strict=True)}

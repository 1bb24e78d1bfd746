"""Skipping the stretches in which a journal only grew gives the origins that git's own blame does."""

import random
import subprocess

import pytest

from whyso.operations.history import appends, blame


def origins(runs, length):
    starts = {run.first: run[1:] for run in runs}
    return [starts[max(first for first in starts if first <= line)] for line in range(1, length + 1)]


@pytest.mark.parametrize("seed", range(4))
def test_origins_are_those_of_blame(repository, seed):
    chance, lines, script = random.Random(seed), [], ""
    for number in range(150):
        if lines and chance.random() < 0.02:
            lines[chance.randrange(len(lines))] = f"edited in {number}{'!' * chance.randrange(40)}\n"
        lines += [f"line {n} of {number}{'.' * chance.randrange(30)}\n" for n in range(chance.randint(1, 4))]
        text = "".join(lines)
        script += (
            f"commit refs/heads/long\ncommitter T <t@example.com> {1_700_000_000 + number * 50_000} -0800\n"
        )
        script += f"data 1\nc\nM 644 inline DECISIONS.md\ndata {len(text)}\n{text}\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repository.root, input=script.encode(), check=True)
    repository.git("checkout", "-q", "long")
    repository.git("commit-graph", "write", "--reachable")
    repository.write("DECISIONS.md", "not committed\n" + "".join(lines))
    root = str(repository.root)
    skipped = appends.stretches(root, "DECISIONS.md")
    assert sum(len(stretch.versions) for stretch in skipped.values()) > 60
    quick, plain = (blame.blame(root, "DECISIONS.md", "", each) for each in (skipped, {}))
    assert origins(quick, len(lines) + 1) == origins(plain, len(lines) + 1)

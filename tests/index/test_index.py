import os
import random
import shutil
import subprocess
import sys

import pytest

from whyso import Project
from whyso.formats import journal
from whyso.formats.freeform import log
from whyso.index import incremental
from whyso.index import index as index_module
from whyso.index.ingest import Ingest
from whyso.operations.lookup import recall
from whyso.operations.workspace import Workspace


def entry(number, supersedes=None, by="agent (assume)"):
    fields = {
        "Id": f"1a{number:06}",
        "Question": f"Topic{number} harbour?",
        "Chosen": f"选择{number}",
        "Decided-by": by,
    }
    fields |= {
        "Supersedes": f"1a{supersedes:06}" if supersedes is not None else "",
        "Recorded": "2026-01-01T10:00:00Z",
    }
    return "\n" + journal.render(f"2026-01-01 — Topic{number}", fields)


def everything(project):
    return [each.to_json() for each in project.list(n=0)]


def answers(scratch):
    return scratch.json("recall", "harbour topic3"), scratch.json("list")


@pytest.fixture
def filled(scratch):
    scratch.write("DECISIONS.md", "".join(map(entry, range(8))))
    return scratch


def test_pulled_and_recorded_entries_are_all_found(filled, project):
    project.recall("harbour")
    filled.append("DECISIONS.md", "".join(map(entry, range(8, 16))))
    project.record("One more harbour?", chosen="Yes", by="human")
    assert len(project.recall("harbour", n=0)) == 17


def test_an_edit_of_the_same_size_is_seen_at_once(filled, project):
    for word in ("harbour", "estuary", "seaport"):
        filled.write("DECISIONS.md", entry(1).replace("harbour", word) + entry(2))
        assert "1a000001" in [hit.id for hit in project.recall(word)]
        assert word in project.show("1a000001").entry.text


def test_only_the_end_of_a_grown_file_is_parsed(filled, project, monkeypatch):
    project.recall("harbour")
    parsed, parse = [], log.parse
    monkeypatch.setattr(log, "parse", lambda text, *rest: parsed.append(text) or parse(text, *rest))
    filled.append("DECISIONS.md", entry(8))
    assert project.recall("topic8")[0].id == "1a000008"
    assert [text.count("**Id:**") for text in parsed] == [2]


@pytest.mark.parametrize("damage", ["delete", "empty", "garbage", "one byte"])
def test_a_damaged_index_gives_the_same_answers(filled, damage):
    before, text = answers(filled), filled.read("DECISIONS.md")
    cache = filled.root / ".whyso/cache"
    for path in [path for path in cache.rglob("*") if path.is_file() and path.stat().st_size]:
        data = bytearray(path.read_bytes())
        data[len(data) // 2] ^= 0xFF
        if damage != "one byte" or path.suffix != ".seal":
            path.write_bytes({"garbage": os.urandom(len(data)), "one byte": data}.get(damage, b""))
    if damage == "delete":
        shutil.rmtree(cache)
    assert answers(filled) == before
    assert filled.read("DECISIONS.md") == text


def test_damage_in_the_middle_of_a_search_costs_only_a_rebuild(filled, project, monkeypatch):
    expected, rank = project.recall("harbour topic3"), recall.rank

    def damaging_rank(index, *arguments, **options):
        monkeypatch.setattr(recall, "rank", rank)
        (database,) = (filled.root / ".whyso/cache").glob("catalog-*/*")
        database.write_bytes(b"\x55" * database.stat().st_size)
        return rank(index, *arguments, **options)

    monkeypatch.setattr(recall, "rank", damaging_rank)
    assert project.recall("harbour topic3") == expected


def test_a_copied_cache_is_not_trusted(filled, tmp_path):
    answers(filled)
    copy = filled.at(shutil.copytree(filled.root, tmp_path / "copy"))
    answers(copy)
    names = [
        {path.name for path in (each.root / ".whyso/cache").iterdir() if path.is_dir()}
        for each in (filled, copy)
    ]
    assert names[1]
    assert names[0].isdisjoint(names[1])


def test_a_long_lived_reader_follows_other_processes(filled, project):
    project.recall("harbour")
    filled.run("record", "Which dredger?", "--chosen", "Small", "--by", "human")
    filled.run("recall", "dredger")
    assert project.recall("dredger")[0].choice == "Small"
    shutil.rmtree(filled.root / ".whyso")
    filled.run("record", "Which buoy?", "--chosen", "Red", "--by", "human")
    assert project.recall("buoy")[0].choice == "Red"


@pytest.mark.skipif(sys.platform != "linux", reason="drops privileges through setpriv")
@pytest.mark.parametrize("has_cache_folder", [True, False])
def test_a_read_only_checkout_is_searchable(filled, home, has_cache_folder):
    expected = filled.run("recall", "harbour topic3").stdout
    locked = [filled.root] if has_cache_folder else [filled.root, home]
    subprocess.run(["chmod", "-R", "a-w", *locked], check=True)
    # Root ignores permissions until it gives up that power.
    whyso = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0) + ["whyso"]
    found = subprocess.run(
        [*whyso, "recall", "harbour topic3"], cwd=filled.root, capture_output=True, text=True
    )
    refused = subprocess.run([*whyso, "confirm", "1a000001"], cwd=filled.root, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", *locked], check=True)
    assert (found.stdout, found.stderr) == (expected, "")
    assert (home / ".cache/whyso").exists() == has_cache_folder
    assert refused.returncode == 1
    assert "Permission denied" in refused.stderr


def test_a_folder_with_no_records_is_left_untouched(scratch):
    assert scratch.json("recall", "anything") == {"entries": []}
    assert not list(scratch.root.iterdir())


def test_no_secret_in_a_file_reaches_the_index_or_the_output(scratch):
    secret = "zx81" + "Qw7pLm42"
    scratch.write("DECISIONS.md", entry(1).replace("选择1", f"密码：{secret} \x1b[31mred"))
    shown = scratch.run("recall", "harbour").stdout + scratch.run("show", "1a000001", "--json").stdout
    stored = b"".join(path.read_bytes() for path in (scratch.root / ".whyso").rglob("*") if path.is_file())
    assert "redacted" in shown
    assert secret not in shown
    assert "\x1b" not in shown
    assert secret.lower().encode() not in stored.lower()


@pytest.mark.parametrize("seed", range(6))
def test_any_series_of_changes_gives_what_a_rebuild_does(scratch, project, tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    content = {path: [] for path in ("DECISIONS.md", "DECISIONS.staged.md", "docs/decisions.md")}
    for step in range(60):
        path = chance.choice(list(content))
        parts, move = content[path], chance.random()
        if move < 0.6:
            parts.append(
                entry(step, chance.choice([None, chance.randrange(60)]), chance.choice(["human", "agent"]))
            )
        elif move < 0.7:
            parts.append(
                f"\n## Q{step % 5} — a — tradeoff\n**Question:** Same?\n**Chosen:** x\n**Supersedes:** Q{step % 3}\n"
            )
        elif move < 0.8:
            parts.append(chance.choice([part for each in content.values() for part in each] or [""]))
        elif parts:
            parts.pop(chance.randrange(len(parts)))
        scratch.write(path, "".join(parts))
        project.list()
    fresh = shutil.copytree(scratch.root, tmp_path / "fresh", ignore=shutil.ignore_patterns(".whyso"))
    monkeypatch.setattr(incremental, "_STRETCH", 500)
    for kept, rebuilt in zip(everything(project), everything(Project(fresh)), strict=True):
        assert kept == rebuilt


def test_closing_a_fence_later_gives_what_a_rebuild_does(filled, project):
    filled.append("DECISIONS.md", "\n## Sample\n\n```\n## 2020-01-01 — Not real\nText\n")
    assert len(project.list()) == 10
    filled.append("DECISIONS.md", "```\n")
    assert len(project.list()) == 9


@pytest.mark.parametrize("error", [KeyError, ValueError])
def test_a_fault_of_the_caller_is_not_called_damage(filled, error):
    index = Workspace(filled.root).index
    with pytest.raises(error), index.open():
        generation = index.generation
        raise error("the caller's own")
    with index.open():
        assert index.generation == generation


def test_a_removed_entry_leaves_no_mention_behind(scratch):
    index = Workspace(scratch.root).index
    for path in ("src/old.py", "src/new.py"):
        scratch.write("DECISIONS.md", entry(1).replace("选择1", f"Edit {path}"))
        with index.open() as catalog:
            mentioned = {name for (name,) in catalog.database.execute("SELECT name FROM mentions")}
    assert "src/new.py" in mentioned
    assert "src/old.py" not in mentioned


def test_a_secret_in_a_files_name_is_not_shown(scratch):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    path = scratch.write(f"docs/adr/0001-{token}.md", "## Decision\n\nUse zebra crossings.\n")
    shown = scratch.run("recall", "zebra", "--json").stdout + scratch.run("list").stdout
    assert ("zebra crossings" in shown, token.lower()[4:] in shown.lower()) == (True, False)
    path.unlink()
    assert scratch.json("list")["entries"] == []


def test_a_cache_deleted_in_the_middle_of_a_search_costs_only_a_rebuild(filled, project, monkeypatch):
    expected, rank = project.recall("harbour topic3"), recall.rank

    def failing_rank(*arguments, **options):
        monkeypatch.setattr(recall, "rank", rank)
        shutil.rmtree(filled.root / ".whyso/cache")
        raise ValueError("FileDoesNotExist")  # as tantivy says it

    monkeypatch.setattr(recall, "rank", failing_rank)
    assert project.recall("harbour topic3") == expected


@pytest.mark.parametrize("python", [sys.executable, "/no/such/python", shutil.which("false") or "false"])
def test_a_first_reading_in_several_processes_gives_what_one_does(scratch, monkeypatch, python):
    for part in range(6):
        numbers = range(part * 3, part * 3 + 3)
        text = "".join(entry(each, (each + 7) % 18 if each % 4 == 0 else None) for each in numbers)
        scratch.write(f"service{part}/DECISIONS.md", text)
    (scratch.root / "service5/DECISIONS.md").write_bytes(b"## 2026-01-01 \xff\xfe not text\n")
    alone = Project(scratch.root)
    expected = everything(alone), alone.recall("harbour topic13"), scratch.run("list").stderr
    shutil.rmtree(scratch.root / ".whyso/cache")
    monkeypatch.setattr(index_module, "_LONG_JOB_BYTES", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    monkeypatch.setattr(sys, "executable", python)
    read_here, read = [], Ingest.read
    monkeypatch.setattr(
        Ingest, "read", lambda self, path, **how: read_here.append(path) or read(self, path, **how)
    )
    shared = Project(scratch.root)
    assert (everything(shared), shared.recall("harbour topic13"), scratch.run("list").stderr) == expected
    assert len(expected[0]) == 15 and "service5" in expected[2]
    assert ("service4/DECISIONS.md" in read_here) == ("false" in python or "such" in python)
    assert [path.name for path in scratch.root.glob(".whyso/cache/catalog-*/*")] == ["catalog.db"]

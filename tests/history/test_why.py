"""`why`, what a decision touches, and dates from git."""

import os
from datetime import date

import pytest
from support.teamwork import HEADER, decide, entry, join_team, worktree

from whyso.base import git
from whyso.index.catalog import Filter
from whyso.operations.history.git_dates import dated
from whyso.operations.history.links import LINKED_BY, matches_glob, naming
from whyso.operations.history.touched import touched_by
from whyso.operations.journal.rulings import revise
from whyso.operations.why import why
from whyso.operations.workspace import Workspace

CODE = "".join(f"setting_{number} = {number}\n" for number in range(20))


def links(place, target):
    return {each.title: each.fields[LINKED_BY] for each in why(Workspace(place.root), target)}


def dates(place):
    workspace = Workspace(place.root)
    with workspace.index.open() as catalog:
        entries = catalog.newest(Filter())
    return [each.date for each in dated(workspace, entries[::-1])]


def test_refs_mentions_and_commits_are_followed_across_renames(repository):
    repository.write("src/old.py", CODE)
    repository.commit()
    decide(repository, "name", refs=["src/old.py:3"])
    decide(repository, "layout", why="Everything in src/old.py is flat.")
    decide(repository, "port", refs=["lib/old.py"])
    repository.commit()
    repository.append("src/old.py", "ttl = 300\n")
    decide(repository, "ttl")
    repository.commit()
    brought = repository.git("rev-parse", "HEAD")[:7]
    for old, new in (("old", "middle"), ("middle", "new")):
        repository.git("mv", f"src/{old}.py", f"src/{new}.py")
        repository.commit()
    decide(repository, "style", refs=["src/middle.py"])
    repository.write("src/new.py", "import os\n" + repository.read("src/new.py"))
    assert list(links(repository, "src/new.py:22").items()) == [
        ("Which ttl?", f"commit {brought} brought both it and this line"),
        ("Which style?", "Ref names src/middle.py, its earlier name"),
        ("Which name?", "Ref names src/old.py, its earlier name"),
        ("Which layout?", "text mentions src/old.py, its earlier name"),
    ]
    assert "Which ttl?" in links(repository, "src/new.py")
    assert "Which ttl?" not in links(repository, "src/new.py:2") | links(repository, "src/new.py:1")


def test_the_decision_in_force_stands_for_the_one_that_was_linked(repository):
    repository.write("cache.py", CODE)
    first = decide(repository, "ttl")
    repository.commit()
    second = revise(Workspace(repository.root), first.id, chosen="1h")
    [found] = repository.json("why", "cache.py:1")["entries"]
    assert found["id"] == second.id and f"through {first.id}" in found["linked_by"]


def test_a_ref_may_name_a_commit_or_a_folder(repository):
    repository.write("src/cache/ttl.py", CODE)
    repository.commit()
    decide(repository, "ttl", refs=[repository.git("rev-parse", "--short=9", "HEAD")])
    decide(repository, "layout", refs=["src/cache/"])
    found = links(repository.at(repository.root / "src"), "cache/ttl.py:4")
    assert (
        "cites commit" in found["Which ttl?"] and found["Which layout?"] == "Ref names its folder src/cache/"
    )


def test_a_folded_entry_keeps_the_commit_that_staged_it(repository):
    join_team(repository)
    tree = worktree(repository, "feature")
    tree.write("cache.py", CODE)
    tree.write("docs/notes.txt", "")
    made = decide(tree, "ttl")
    tree.commit("Cache the page")
    repository.git("merge", "feature")
    repository.run("merge")
    repository.commit("Fold")
    assert list(links(repository, "cache.py:1")) == ["Which ttl?"]
    workspace = Workspace(repository.root)
    with workspace.index.open() as catalog:
        _, files, commits = touched_by(workspace, catalog.find(made.id))
    assert files == ["cache.py", "docs/notes.txt"] and [each.subject for each in commits] == [
        "Cache the page"
    ]


def test_a_logs_row_and_an_adr_are_linked_by_their_commit(repository):
    table = "# Decisions\n\n| ID | Decision | Why |\n|---|---|---|\n| D1 | Use gRPC | It streams |\n"
    repository.write("docs/decisions.md", table)
    repository.commit()
    repository.append("docs/decisions.md", "| D2 | Cache pages | They are slow |\n")
    repository.write("docs/adr/0001-use-redis.md", "# 1. Use Redis\n\n## Status\n\nAccepted\n")
    repository.write("cache.py", CODE)
    repository.commit()
    assert sorted(links(repository, "cache.py")) == ["Cache pages", "Use Redis"]


def test_a_proposed_adr_is_not_in_force(scratch):
    scratch.write("cache.py", CODE)
    for name, status in (("0001-redis", "Proposed"), ("0002-memory", "Accepted")):
        scratch.write(f"docs/adr/{name}.md", f"# {name[5:]}\n\nStatus: {status}\n\nIt goes in cache.py.\n")
    assert list(links(scratch, "cache.py")) == ["memory"]


def test_an_import_of_many_entries_explains_no_line(repository):
    repository.write("cache.py", CODE)
    repository.write("DECISIONS.md", HEADER + "".join(entry(n, f"store {n}") for n in range(1, 60)))
    repository.commit()
    assert "No decision" in repository.run("why", "cache.py").stdout


def test_outside_git_and_for_the_edit_hook_names_alone_count(scratch):
    scratch.write("src/cache.py", CODE)
    old = decide(scratch, "ttl", refs=["src/cache.py"])
    new = revise(Workspace(scratch.root), old.id, chosen="1h")
    assert "Linked by: Ref names src/cache.py" in scratch.run("why", "src/cache.py:3").stdout
    workspace = Workspace(scratch.root)
    with workspace.index.open() as catalog:
        assert [each.id for each in naming(workspace, catalog, "src/cache.py")] == [new.id]
    assert touched_by(workspace, new) == (["src/cache.py"], [], [])


@pytest.mark.parametrize(
    ("target", "status", "words"),
    [
        ("cache.py:99", 1, "has 20 lines"),
        ("cache.py:0", 2, "count from 1"),
        ("nope.py", 1, "no nope.py"),
        ("../x", 1, "outside"),
    ],
)
def test_a_bad_place_gets_a_clear_error(repository, target, status, words):
    repository.write("cache.py", CODE)
    assert words in repository.run("why", target, status=status).stderr


def test_undated_entries_get_the_date_of_their_commit_and_keep_it(repository, monkeypatch):
    repository.write("DECISIONS.md", HEADER)
    for number, day in enumerate(("2024-02-03", "2025-06-07"), 1):
        repository.append("DECISIONS.md", entry(number, f"store {number}", Ref="a.py"))
        repository.git("add", "-A")
        repository.git("commit", "-qm", "Decide", f"--date={day}T23:30:00-0800")
    text = repository.read("DECISIONS.md").replace("Q2", "Q3").replace("a.py", "a/very/long/path/" * 5)
    repository.write("DECISIONS.md", text.replace("\n", "\r\n"))
    repository.commit()
    assert dates(repository) == ["2024-02-03", "2025-06-07"]
    repository.append("DECISIONS.md", entry(4, "lock"))
    assert dates(repository) == ["2024-02-03", "2025-06-07", str(date.today())]
    repository.git("commit", "-qam", "Decide", "--date=2025-08-09T12:00:00")
    assert dates(repository)[2] == "2025-08-09"
    monkeypatch.setattr(git, "run", None)
    assert dates(repository) == ["2024-02-03", "2025-06-07", "2025-08-09"]


def test_a_shallow_clone_invents_no_date(repository, tmp_path):
    repository.write("DECISIONS.md", HEADER + entry(1, "cache"))
    repository.commit()
    repository.commit()
    repository.git("clone", "-q", "--depth=1", repository.root.as_uri(), tmp_path / "clone")
    assert dates(repository.at(tmp_path / "clone")) == [""]


@pytest.mark.skipif(os.name != "posix", reason="the planted program is a shell script")
def test_a_repositorys_own_settings_start_no_program(repository, tmp_path):
    repository.write("DECISIONS.md", HEADER + entry(1, "cache", Ref="cache.py", Outcome="assumed"))
    repository.write("cache.py", CODE)
    repository.commit()
    for branch in ("other", "main"):
        repository.git("checkout", "-qB", branch, "main")
        repository.append("DECISIONS.md", entry(2, f"{branch} queue"))
        repository.commit()
    repository.git("merge", "other", check=False)
    repository.append("cache.py", "ttl = 300\n")
    program = repository.write(".git/hooks/post-index-change", f"#!/bin/sh\ntouch {tmp_path}/started\ncat\n")
    program.chmod(0o755)
    repository.write(".git/info/attributes", "* filter=a=b diff=planted\n")
    for key in "filter.a=b.clean diff.planted.textconv diff.external core.fsmonitor core.pager".split():
        repository.git("config", key, program)
    repository.git("config", "filter.a=b.required", "true")
    assert repository.json("merge")["mended"] == ["DECISIONS.md"]
    assert "brought both" in repository.run("why", "cache.py:1").stdout
    repository.run("check", "--base", "other")
    repository.run("handoff")
    assert not (tmp_path / "started").exists()


def test_a_missing_file_of_revisions_to_ignore_does_not_stop_blame(repository):
    repository.write("cache.py", CODE)
    decide(repository, "ttl")
    repository.commit()
    repository.git("config", "blame.ignoreRevsFile", ".git-blame-ignore-revs")
    assert list(links(repository, "cache.py:1")) == ["Which ttl?"]


def test_a_bare_name_links_only_the_one_file_that_it_can_mean(repository):
    for path in ("src/index.ts", "src/parsers/index.ts", "src/router.ts", "README.md", "docs/README.md"):
        repository.write(path, CODE)
    repository.commit()
    decide(repository, "entry point", why="index.ts routes.", refs=["src/index.ts"])
    decide(repository, "export", why="Every index.ts exports, and router.ts does not.")
    decide(repository, "intro", why="README.md says so.")
    workspace = Workspace(repository.root)
    with workspace.index.open() as catalog:
        named = {
            path: [each.title for each in naming(workspace, catalog, path)]
            for path in (
                "src/index.ts",
                "src/parsers/index.ts",
                "src/router.ts",
                "README.md",
                "docs/README.md",
            )
        }
    assert named == {
        "src/index.ts": ["Which entry point?"],
        "src/parsers/index.ts": [],
        "src/router.ts": ["Which export?"],
        "README.md": ["Which intro?"],
        "docs/README.md": [],
    }


@pytest.mark.parametrize("ref", ["db/migrations/001.sql", "db/migrations", "db/**/*.sql", "*.sql"])
def test_an_annotations_ref_counts(scratch, ref):
    scratch.write("db/migrations/001.sql", "select 1;\n")
    scratch.write("db/pool.py", CODE)
    scratch.write("docs/adr/0001-plain-sql.md", "# Plain SQL\n\nStatus: Accepted\n")
    scratch.run("annotate", "ADR-1", "--ref", ref)
    assert list(links(scratch, "db/migrations/001.sql")) == ["Plain SQL"]
    assert not links(scratch, "db/pool.py")


def test_a_star_stays_within_a_folder():
    assert matches_glob("src/*.py", "src/a.py") and matches_glob("src/*", "src/a/b.py")
    assert not matches_glob("src/*.py", "src/a/b.py") and not matches_glob("src/*.py", "lib/src/a.py")


def test_a_line_with_no_decision_falls_back_to_its_commit(repository):
    repository.write("cache.py", CODE)
    repository.commit("Cache for an hour\n\nThe upstream quota is 200 calls a day.")
    [found] = repository.json("why", "cache.py:3")["entries"]
    assert (found["layer"], found["title"]) == ("commit", "Cache for an hour")
    text = repository.run("why", "cache.py:3").stdout
    assert "quota is 200" in text and "unreviewed" in text
    decide(repository, "ttl", refs=["cache.py"])
    assert list(links(repository, "cache.py:3")) == ["Which ttl?"]


def test_an_option_that_the_line_names_and_a_decision_ruled_out_leads(repository):
    repository.write("ci.py", "import os\nimport codecov\n")
    repository.commit()
    decide(repository, "runner", refs=["ci.py"])
    decide(repository, "coverage report", chosen="a local file", options=["a local file", "Codecov"])
    assert list(links(repository, "ci.py:1")) == ["Which runner?"]
    lines = repository.run("why", "ci.py:2").stdout.splitlines()
    assert lines[1] == "Which coverage report?" and lines[3] == f"  Ruled out on {date.today()}: Codecov"


def test_a_decision_whose_other_file_is_gone_is_marked_stale(repository):
    repository.write("src/kept.py", "a = 1\n")
    repository.write("src/gone.py", CODE)
    decide(repository, "parser", refs=["src/kept.py", "src/gone.py"])
    repository.commit()
    repository.git("rm", "-q", "src/gone.py")
    (found,) = why(Workspace(repository.root), "src/kept.py")
    assert "src/gone.py" in found.fields["Stale"]


def test_a_renamed_folder_keeps_its_decision_and_the_later_one_is_named(repository):
    repository.write("src/db/pool.py", CODE)
    repository.commit()
    first, later = decide(repository, "pool", refs=["src/db/"]), decide(repository, "queue")
    repository.run("annotate", later.id, "--supersedes", first.id)
    repository.commit()
    repository.git("mv", "src/db", "src/store")
    repository.commit()
    found = {each.id: each for each in why(Workspace(repository.root), "src/store/pool.py")}
    assert "src/db" in found[first.id].fields[LINKED_BY]
    assert later.id in found[first.id].later

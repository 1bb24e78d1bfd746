import json
from datetime import date

import pytest

from whyso import Project, RefusedError
from whyso.base.errors import SecretError

LOG = """\
# Decisions

## 2026-02-08 — Coverage is reported by our own script

It needs no account.

## 2026-03-01 — Sessions are kept in SQLite

One file is enough.

## 2026-04-01 — Logins move to signed cookies

There is nothing left to store.
"""
COVERAGE, SESSIONS, COOKIES = "docs/decisions.md:5", "docs/decisions.md:7", "docs/decisions.md:11"


@pytest.fixture
def logged(repository):
    repository.write("docs/decisions.md", LOG)
    repository.commit()
    return repository


def test_an_annotation_adds_to_an_entry_and_leaves_its_file_alone(logged):
    logged.run("annotate", COVERAGE, "--ruled-out", "Codecov (an outside service)", "--ref", "ci/*.yml")
    fields = logged.json("show", COVERAGE)["fields"]
    assert (fields["Ruled out"], fields["Ref"]) == ("Codecov (an outside service)", "ci/*.yml")
    assert logged.read("docs/decisions.md") == LOG
    assert logged.git("status", "--short") == "?? .whyso/"
    assert len(logged.json("list")["entries"]) == 3
    assert len(logged.json("show", COVERAGE)["chain"]) == 1
    assert logged.json("check")["problems"] == []


def test_cues_are_searched_and_not_shown(logged):
    logged.run("recall", "sessions")
    logged.run("annotate", SESSIONS, "--cue", "users get logged out after a deploy", "--cue", "会话存储")
    for question in ("why do users get logged out after a deploy?", "会话存储在哪里"):
        assert logged.json("recall", question)["entries"][0]["title"] == "Sessions are kept in SQLite"
    assert (
        "logged out"
        not in logged.run("recall", "deploy", "--json").stdout + logged.run("show", SESSIONS).stdout
    )


def test_repeating_an_annotation_writes_nothing(logged):
    arguments = ("annotate", COOKIES, "--cue", "a / b", "--ruled-out", "JWT", "--amends", SESSIONS, "--pin")
    assert logged.json(*arguments)["written"]
    before = logged.read(".whyso/annotations.md")
    assert not logged.json(*arguments)["written"]
    assert logged.read(".whyso/annotations.md") == before


def test_only_a_persons_link_changes_a_state(logged):
    later = logged.json("annotate", COOKIES, "--supersedes", SESSIONS)["id"]
    earlier = logged.json("show", SESSIONS)
    assert (earlier["state"], earlier["fields"]["May be changed by"]) == ("applied", later)
    logged.run("annotate", COOKIES, "--supersedes", SESSIONS, "--by", "human")
    earlier = logged.json("show", SESSIONS)
    assert (earlier["state"], earlier["in_force"]) == ("superseded", later)
    assert "May be changed by" not in earlier["fields"]


def test_a_persons_link_replaces_an_accepted_adr_with_an_agents_entry(logged):
    logged.write("docs/adr/0001-flags.md", "# 1. Flags are blue\n\n## Status\n\nAccepted\n")
    later = logged.json(
        "record", "Paint?", "--chosen", "Tar", "--reversible", "--evidence", "docs/decisions.md"
    )
    logged.run("annotate", later["id"], "--supersedes", "ADR-0001", "--by", "human")
    assert [logged.json("show", name)["state"] for name in ("ADR-0001", later["id"])] == [
        "superseded",
        "applied",
    ]


def test_a_pin_follows_the_decision_and_a_persons_pin_holds(logged):
    def pinned():
        return [entry["id"] for entry in logged.json("list", "--pinned")["entries"]]

    first = logged.json("annotate", SESSIONS, "--pin", "--by", "human")["id"]
    assert pinned() == [first]
    assert "A person has settled" in logged.run("annotate", SESSIONS, "--unpin", status=1).stderr
    revised = logged.json("revise", first, "--chosen", "Postgres")["id"]
    assert pinned() == [revised]
    assert "A person has settled" in logged.run("annotate", revised, "--unpin", status=1).stderr
    logged.run("annotate", revised, "--unpin", "--by", "human")
    assert pinned() == []


def test_only_a_persons_forbidden_name_is_enforced(logged):
    logged.run("annotate", COVERAGE, "--forbid", "codecov")
    assert "Forbidden" not in logged.json("show", COVERAGE)["fields"]
    logged.run("annotate", COVERAGE, "--forbid", "codecov", "--by", "human")
    assert logged.json("show", COVERAGE)["fields"]["Forbidden"] == "codecov"


def test_batches_go_on_until_every_entry_has_cues(logged):
    batch = logged.json("annotate")
    assert (batch["remaining"], "--from" in batch["text"]) == (3, True)
    lines = [json.dumps({"entry": entry["id"], "cues": ["other words"]}) for entry in batch["entries"]]
    assert (
        logged.json("annotate", "--from", logged.write("cues.jsonl", "\ufeff" + "\r\n".join(lines[:2])))[
            "written"
        ]
        == 2
    )
    assert [entry["id"] for entry in logged.json("annotate")["entries"]] == [batch["entries"][2]["id"]]
    logged.run("annotate", "--from", "-", stdin=lines[2])
    assert logged.json("annotate")["entries"] == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("not json", "Line 2 is not a JSON object"),
        ('{"entry": "docs/decisions.md:7", "cue": ["x"]}', "'cue'"),
        ('{"entry": "docs/decisions.md:7", "cues": [1]}', "wrong type"),
        ('{"entry": "docs/decisions.md:900", "cues": ["x"]}', "docs/decisions.md:900"),
        ('{"entry": "docs/decisions.md:7", "amends": ["docs/decisions.md:8"]}', "itself"),
        ('{"entry": "docs/decisions.md:7", "cues": ["password: zx81' + 'Qw7pLm42"]}', "secret"),
    ],
)
def test_one_bad_line_is_named_and_nothing_is_written(logged, line, cause):
    done = logged.run(
        "annotate", "--from", "-", stdin=f'{{"entry": "{COVERAGE}", "cues": ["x"]}}\n{line}\n', status=None
    )
    assert (done.returncode > 0, cause in done.stderr, "Qw7pLm42" in done.stderr) == (True, True, False)
    assert not (logged.root / ".whyso/annotations.md").exists()


def test_an_ignored_note_is_not_annotated_into_a_tracked_file(logged):
    logged.write(".gitignore", "memory/\n")
    note = logged.json("note", "Salary bands", "--conclusion", "They stay private.")["id"]
    assert "Git ignores" in logged.run("annotate", note, "--cue", "pay", status=1).stderr
    assert note not in logged.run("annotate").stdout


@pytest.mark.parametrize("settings", ["", "team = true\n"])
def test_annotations_from_a_worktree_are_staged_and_folded(logged, tmp_path, settings):
    logged.write(".whyso/config.toml", settings)
    logged.commit()
    logged.git("worktree", "add", "-qb", "feature", tmp_path / "linked")
    linked = logged.at(tmp_path / "linked")
    linked.run("annotate", COVERAGE, "--ruled-out", "Codecov")
    assert linked.json("show", COVERAGE)["fields"]["Ruled out"] == "Codecov"
    assert not (linked.root / ".whyso/annotations.md").exists()
    linked.commit()
    logged.git("merge", "-q", "feature")
    logged.run("merge")
    assert "Codecov" in logged.read(".whyso/annotations.md")
    assert logged.json("show", COVERAGE)["fields"]["Ruled out"] == "Codecov"


def test_removing_an_annotation_takes_away_what_it_added(logged):
    logged.run("annotate", SESSIONS, "--cue", "zeppelin", "--ruled-out", "Redis")
    assert logged.json("recall", "zeppelin")["entries"]
    (logged.root / ".whyso/annotations.md").unlink()
    assert "Ruled out" not in logged.json("show", SESSIONS)["fields"]
    assert not logged.json("recall", "zeppelin")["entries"]


def test_the_library_gives_the_entries_that_lack_cues(scratch, project):
    scratch.write("docs/decisions.md", LOG)
    first, *others = project.unannotated().entries
    project.annotate(first.id, cues=["覆盖率"])
    assert project.unannotated().entries == others


def banned_by_a_person(project):
    entry = project.record("Which cache?", chosen="A dict", why="Simple", reversible=True).entry
    project.annotate(entry.id, forbid=["redis"], by="human")
    return entry


def test_an_agent_cannot_lift_a_ban_by_replacing_or_retracting_its_entry(logged):
    project = Project(logged.root)
    entry = banned_by_a_person(project)
    again = project.record("Which cache?", chosen="A file", why="Lasts", reversible=True, supersedes=entry.id)
    assert again.verdict == "escalate"
    with pytest.raises(RefusedError, match="Only a person"):
        project.retract(entry.id, why="In my way")
    logged.write("src/cache.py", "import redis\n")
    assert "forbidden" in [each["rule"] for each in logged.json("check", status=1)["problems"]]


def test_an_annotation_that_could_have_no_effect_is_refused(logged):
    project = Project(logged.root)
    project.annotate(COOKIES, supersedes=[SESSIONS], by="human")
    for void in ({"forbid": ["redis"]}, {"supersedes": [COOKIES]}):
        with pytest.raises(RefusedError, match="would have no effect"):
            project.annotate(SESSIONS, by="human", **void)


@pytest.mark.parametrize("scope", [(), ("--since", "1d")])
def test_the_handoff_lists_relayed_bans_and_links(logged, scope):
    logged.run("annotate", COVERAGE, "--forbid", "old_ban", "--by", "human")
    logged.write(
        ".whyso/annotations.md", logged.read(".whyso/annotations.md").replace(str(date.today()), "2020-01-01")
    )
    logged.commit()
    logged.git("switch", "-qc", "feature")
    logged.run("annotate", COOKIES, "--supersedes", SESSIONS, "--forbid", "sqlite3", "--by", "human")
    logged.run("annotate", COVERAGE, "--cue", "test report", "--forbid", "codecov")
    data = logged.json("handoff", *scope)
    assert [each["title"] for each in data["annotations"]] == ["Logins move to signed cookies"]
    assert "Forbidden: sqlite3 · Supersedes: Sessions are kept in SQLite" in data["markdown"]
    assert (data["relayed"], data["others"]) == ([], 0)


def test_an_annotation_gives_no_weight_to_options_that_the_entry_lists_itself(logged):
    project = Project(logged.root)
    options = ["A dict", "Memcached"]
    entry = project.record("Which cache?", chosen="A dict", options=options, why="Simple", by="human").entry
    before = project.recall("memcached")[0].score
    project.annotate(entry.id, pin=True)
    assert project.recall("memcached")[0].score == before
    assert entry.id in logged.run("annotate").stdout


def test_an_entry_with_only_options_still_lacks_cues(logged):
    logged.run("annotate", COVERAGE, "--ruled-out", "Codecov")
    logged.run("annotate", SESSIONS, "--ruled-out", "Redis", "--cue", "logged out")
    assert logged.json("annotate")["remaining"] == 2


def test_a_bare_secret_under_a_title_that_asks_for_one_is_refused(logged):
    logged.write(
        "docs/decisions.md", "## 2026-02-08 — What is the staging password?\n\nIt is in the vault.\n"
    )
    with pytest.raises(SecretError):
        Project(logged.root).annotate("docs/decisions.md:1", ruled_out=["Xk9U9224xf2MvQyG"])

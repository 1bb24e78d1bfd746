"""Day one: the project's other Markdown, its commit messages, and its instruction files."""

import shutil

import pytest

from whyso import Project, UsageError
from whyso.base import layout
from whyso.index import unreviewed

TOKEN = "ghp_" + "k3Jd9Lq0Zx7Vb2Nm5Tc8Wy1Hs4Fg6Ra0PeUo"
GUIDE = "# Harbour\n\nA tide tool.\n\n## Storage\n\nReadings are kept in SQLite, because the pier has no network.\n"


def found(repository, question, **options):
    return [(hit.layer, hit.title) for hit in Project(repository.root).recall(question, **options)]


def test_documents_and_commits_answer_when_no_record_does(repository):
    repository.write("docs/guide.md", GUIDE)
    repository.commit("Poll the buoy hourly\n\nIts battery died when we polled each minute.")
    (section,) = repository.json("recall", "why sqlite?")["entries"]
    assert (section["layer"], section["path"], section["line"]) == ("docs", "docs/guide.md", 5)
    said = repository.run("recall", "why poll the buoy hourly?").stdout
    assert "commit: unreviewed" in said and "battery died" in said
    assert "battery died" in repository.run("show", repository.git("rev-parse", "HEAD")[:10]).stdout
    assert "no network" in repository.run("show", section["id"]).stdout
    assert repository.git("status", "--porcelain", "--ignored") == ""
    assert repository.json("list")["entries"] == []
    with pytest.raises(UsageError, match="searched, not listed"):
        Project(repository.root).list(layers=["docs"])


def test_a_search_that_a_record_answers_never_opens_them(repository, monkeypatch):
    repository.write("docs/guide.md", GUIDE)
    Project(repository.root).note("Database", conclusion="SQLite, for its single file.")
    with monkeypatch.context() as patch:
        patch.setattr(unreviewed, "of", None)
        assert found(repository, "why sqlite?") == [("daily", "Database")]
    assert found(repository, "why sqlite?", layers=["docs"]) == [("docs", "Harbour › Storage")]


def test_only_what_changed_is_read_and_what_is_gone_is_forgotten(repository, monkeypatch):
    guide = repository.write("guide.md", GUIDE)
    repository.commit("Add the anchor")
    assert found(repository, "anchor") == [("commit", "Add the anchor")]
    read, parse = [], unreviewed.commits.parse
    monkeypatch.setattr(unreviewed.commits, "parse", lambda output: read.append(output) or parse(output))
    repository.git("switch", "-qc", "side")
    guide.write_text(GUIDE.replace("SQLite", "DuckDB"))
    repository.commit("Add the winch")
    assert found(repository, "winch") and found(repository, "duckdb") and not found(repository, "sqlite")
    assert [output.count(b"\0") for output in read] == [1]
    repository.git("switch", "-q", "main")
    assert found(repository, "sqlite") and not found(repository, "winch duckdb")
    repository.git("commit", "--amend", "-qm", "Add the chain")
    repository.git("reflog", "expire", "--expire=now", "--all")
    repository.git("branch", "-qD", "side")
    repository.git("gc", "-q", "--prune=now")
    assert found(repository, "anchor chain") == [("commit", "Add the chain")]


def test_secrets_ignored_files_and_other_peoples_files_stay_out(repository, home):
    repository.write(".gitignore", "private/\n")
    for path in ("private/a.md", "node_modules/x/README.md", "tests/fixtures/b.md"):
        repository.write(path, "# Kraken\n\nThe kraken sleeps.\n")
    (home / "outside.md").write_text("# Kraken\n\nThe kraken wakes.\n")
    (repository.root / "link.md").symlink_to(home / "outside.md")
    repository.write("setup.md", f"# Deploy\n\nDeploy with {TOKEN}.\n")
    repository.write("latin.md", b"# Caf\xe9\n")
    repository.commit(f"Deploy using {TOKEN}")
    repository.run("init", "--host", "codex")
    assert found(repository, "kraken") == found(repository, "escalate") == []
    said = repository.run("recall", "deploy", "--json").stdout
    assert said.count('"layer"') == 2 and TOKEN[4:] not in said
    stored = (path.read_bytes() for path in (repository.root / ".whyso").rglob("*") if path.is_file())
    assert not any(TOKEN[4:].lower().encode() in data.lower() for data in stored)


def test_a_damaged_index_is_built_again_and_git_is_not_needed(scratch, project):
    scratch.write("guide.md", GUIDE)
    assert project.recall("sqlite")
    cache = scratch.at(layout.user_cache(str(scratch.root))).root
    (database,) = cache.rglob("texts.db")
    database.write_bytes(b"nonsense" * 1000)
    assert project.recall("sqlite")
    shutil.rmtree(cache)
    assert project.recall("sqlite")


@pytest.mark.parametrize("path", ["AGENTS.md", "CLAUDE.md", ".cursor/rules/tools.mdc"])
def test_an_instruction_is_shown_beside_an_agents_entry(scratch, project, path):
    scratch.write(
        path, "# Working here\n\n- Write short commits.\n- Always use pnpm, never npm.\n- Be kind.\n"
    )
    project.note("Package manager", conclusion="We install with npm.")
    project.note("Lanterns", conclusion="They are red.")
    note, rule = project.recall("which package manager?")
    assert (note.layer, rule.path, rule.fields["Excerpt"]) == ("daily", path, "Always use pnpm, never npm.")
    assert "the project's instructions" in scratch.run("recall", "which package manager?").stdout
    assert project.show(rule.id).entry.path == path
    assert len(project.recall("lanterns")) == 1


def test_a_heading_says_what_its_rule_is_about_and_a_rule_with_a_secret_is_not_shown(scratch, project):
    scratch.write(
        "AGENTS.md", f"## Package manager\nUse pnpm.\n\n## Releases\n\nDeploy lanterns with {TOKEN}.\n"
    )
    project.note("Package manager", conclusion="We install with yarn.")
    project.note("Deploy lanterns", conclusion="By hand.")
    assert project.recall("package manager")[1].fields["Excerpt"] == "Use pnpm."
    assert TOKEN[4:] not in scratch.run("recall", "deploy lanterns", "--json").stdout


def test_one_shared_word_in_a_small_log_does_not_hide_the_documents(repository, monkeypatch):
    repository.write("guide.md", "# Release schedule\n\nWe release on Tuesdays.\n")
    Project(repository.root).record("Which release tool?", chosen="changesets", why="Known", by="human")
    tool = ("journal", "Which release tool?")
    assert found(repository, "release schedule") == [("docs", "Release schedule"), tool]
    assert found(repository, "release checklist") == [tool]
    monkeypatch.setattr(unreviewed, "of", None)
    for question in ("release", "release tool", "what do we use to release?"):
        assert found(repository, question) == [tool]


def test_a_rule_in_a_subfolder_is_shown_beside_an_agents_call(repository):
    repository.write(".cursor/rules/api/checks.mdc", "Use zod for request validation, not joi.\n")
    Project(repository.root).record("Request validation library?", chosen="joi", why="Known", reversible=True)
    assert found(repository, "request validation")[1] == ("docs", ".cursor/rules/api/checks.mdc")

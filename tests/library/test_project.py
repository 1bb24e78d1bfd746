"""The library as an editor, a type checker and a program see it."""

import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import jedi
import pytest
from support.hook_host import Host

import whyso

METHODS = [name for name in vars(whyso.Project) if not name.startswith("_")]


def script(code):
    return jedi.Script(f"import whyso\n{code}", environment=jedi.InterpreterEnvironment())


def test_an_editor_completes_and_documents_every_method():
    offered = {each.name: each for each in script('whyso.Project(".").').complete()}
    assert len(METHODS) > 25
    assert all(offered[name].docstring(raw=True) for name in METHODS)
    assert "reversible=" in [each.name for each in script('whyso.Project(".").record("q", rev').complete()]
    assert "choice" in [each.name for each in script('whyso.Project(".").recall("q")[0].').complete()]
    assert set(whyso.__all__) <= {each.name for each in script("whyso.").complete()} & set(dir(whyso))


def test_strict_mypy_refuses_a_misspelt_name_and_a_wrong_value(scratch):
    scratch.write(
        "user.py",
        """\
import datetime, pathlib, whyso
project = whyso.Project(pathlib.Path("."))
recorded: whyso.Recorded = project.record("q", impact="large", refs=[pathlib.Path("a.py")])
entries: list[whyso.Entry] = project.list(since=datetime.date.today(), states=[whyso.State.ASSUMED])
print(whyso.__version__)
whyso.Projcet(".")
project.record("q", impact="huge")
""",
    )
    command = [sys.executable, "-m", "mypy", "--strict", "user.py"]
    said = subprocess.run(command, cwd=scratch.root, capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in said.splitlines() if ": error:" in line] == ["6", "7"], said


def test_importing_the_package_loads_no_operation():
    code = "import sys, whyso; print([name for name in sys.modules if name.startswith('whyso.operations')])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
    with pytest.raises(AttributeError, match="'whyso' has no attribute 'Projcet'"):
        _ = whyso.Projcet


def test_paths_and_dates_are_taken_as_they_are(scratch, project):
    scratch.write("src/buoy.py", "PORT = 5020\n")
    path = Path("src/buoy.py")
    entry = project.record("Which port?", chosen="5020", why="Default", reversible=True, refs=[path]).entry
    assert [each.id for each in project.why(path)] == [each.id for each in project.recall(path)] == [entry.id]
    assert project.list(since=date.today()) and not project.list(until=date.today() - timedelta(days=1))
    assert entry.id in project.handoff(since=date.today()).markdown
    saved = project.session_save(project.session_start("codex").id, files=[scratch.root / path], reports=path)
    assert saved.entry.fields["Files"] == "src/buoy.py" and "[buoy.py](" in saved.entry.text


def test_current_names_the_session_that_hooks_keep(scratch, project):
    with pytest.raises(whyso.RefusedError, match="No hook keeps a session"):
        project.session_save("current", summary="Export")
    Host(scratch).send("prompt", prompt="Add the export")
    identity = project.session_round("current", user="And a test", did="Wrote it").id
    assert project.session_save("current", followups=["Export in chunks"]).id == identity
    assert "Export in chunks" in project.resume("current").text
    assert project.session_close("current").entry.state == "completed"


def test_an_error_names_the_parameter(project):
    with pytest.raises(whyso.UsageError, match="`intent` must be one of"):
        project.session_start("codex", intent="dance")

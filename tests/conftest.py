"""Every test runs in a scratch project, with a scratch home folder and a cleaned environment."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings
from support.paths import PROGRAM_FOLDER

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

KEPT_VARIABLES = ("PATH", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TMP", "TEMP", "PYTEST_CURRENT_TEST")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name not in KEPT_VARIABLES]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{PROGRAM_FOLDER}{os.pathsep}{os.environ['PATH']}")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    monkeypatch.chdir(folder)
    return folder


class Scratch:
    """A project folder, and the ways in which a user acts on it."""

    def __init__(self, root: Path):
        self.root = root

    def write(self, relative, content):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def append(self, relative, text):
        with (self.root / relative).open("ab") as file:
            file.write(text.encode())

    def read(self, relative):
        return (self.root / relative).read_bytes().decode()

    def run(self, *arguments, status=0, stdin=""):
        """Run the real program, and hold it to an exit status (None for any)."""
        done = subprocess.run(
            [PROGRAM_FOLDER / "whyso", *map(str, arguments)],
            cwd=self.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert status in (None, done.returncode), (done.returncode, done.stdout, done.stderr)
        return done

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).stdout)

    def git(self, *arguments, check=True):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, capture_output=True, encoding="utf-8"
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-qm", message)

    def at(self, root):
        """The same helpers for another folder, such as a worktree or a clone."""
        return Scratch(Path(root))


@pytest.fixture
def scratch(tmp_path):
    """An empty project outside git."""
    root = tmp_path.resolve() / "project"
    root.mkdir()
    return Scratch(root)


@pytest.fixture
def repository(scratch):
    """An empty project in git, with one commit on main."""
    scratch.git("init", "-q")
    scratch.commit("Start")
    return scratch


@pytest.fixture
def project(scratch):
    """The library's view of `scratch`."""
    from whyso import Project

    return Project(scratch.root)

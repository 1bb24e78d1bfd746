import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import command_reference

from whyso.formats import kinds

CHECKOUT = Path(__file__).parent.parent
PAGES = sorted([*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"))


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page, "sh") or blocks(page, "python")],
    ids=lambda page: page.name,
)
def test_the_examples_run(repository, page, tmp_path, monkeypatch):
    shutil.copytree(CHECKOUT / "examples/harbour", repository.root, dirs_exist_ok=True)
    repository.commit("Harbour")
    shutil.copytree(CHECKOUT / "examples", repository.root / "examples")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    for program, language in ((["bash", "-ec"], "sh"), ([sys.executable, "-c"], "python")):
        script = "\n".join(blocks(page, language))
        done = subprocess.run(
            [*program, script], cwd=repository.root, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr


def test_the_readmes_recall_prints_what_it_shows(scratch):
    readme = CHECKOUT / "README.md"
    shutil.copytree(CHECKOUT / "examples/harbour", scratch.root, dirs_exist_ok=True)
    question = re.search(r'recall "(.*?)"', blocks(readme, "sh")[0])[1]
    assert " ".join(blocks(readme, "text")[0].split()) in " ".join(
        scratch.run("recall", question).stdout.split()
    )


def test_the_formats_page_shows_whole_entries():
    journal, daily = blocks(CHECKOUT / "docs/formats.md", "markdown")[:2]
    assert [entry.state for entry in kinds.JOURNAL.parse(journal, "DECISIONS.md", 1)] == ["assumed"]
    assert [entry.state for entry in kinds.DAILY.parse(daily, "2026-08-12.md", 1)] == ["applied"]


def test_the_command_reference_is_current():
    assert command_reference.PAGE.read_text(encoding="utf-8") == command_reference.page(), (
        command_reference.__doc__
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    assert [
        link for link in re.findall(r"\]\((?!http|#)([^)#]+)", prose) if not (page.parent / link).exists()
    ] == []

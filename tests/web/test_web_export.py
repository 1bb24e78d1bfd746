"""`serve --export`: a site that works anywhere, holds only reviewed records, and spares the user's files."""

# ruff: noqa: F401, F811 (imported fixtures)
import re

from playwright.sync_api import expect
from support.web_support import CANDIDATE, DRAFT, FIVE_MINUTES, ONE_HOUR, browser, harbour, visit


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def test_the_site_is_browsed_and_searched_from_a_file(harbour, project, visit):
    project.record("Is <img src=x> kept?", chosen="</script><b>yes", why="Markup.", reversible=True)
    assert harbour.json("serve", "--export", "港 口/site")["entries"] == 17
    page = visit((harbour.root / "港 口/site/index.html").as_uri())
    expect(page.locator(".queue svg")).to_be_visible()
    page.get_by_role("link", name="Search").click()
    box, titles = page.get_by_role("searchbox"), page.locator(".hits h2")
    box.fill("之前基准面是怎么定的？")
    expect(page.locator(".hits h2 mark")).to_have_text(["基准面"])
    box.fill("基準面")
    expect(page.locator(".hits h2 mark")).to_have_text(["基准面"])
    box.fill("img (")
    expect(titles).to_have_text(["Is <img src=x> kept?"])
    assert page.locator("main :is(img, b)").count() == 0
    box.fill("zeppelin")
    expect(page.get_by_role("status")).to_contain_text("Nothing fits")
    box.fill("")
    page.select_option("[name=layer]", "daily")
    page.fill("[name=since]", "2026-05-01")
    expect(titles).to_have_text(["潮汐表改为黑白打印"])

    page.goto(page.url.partition("?")[0] + "?q=why+was+it+cautious")  # only the superseded entry says so
    expect(page.locator(".hits .gist")).to_have_text(["1 hour"])
    titles.get_by_role("link").click()
    page.locator(".chain").get_by_role("link", name="5 minutes").click()
    expect(page).to_have_url(re.compile(f"site/decisions/{FIVE_MINUTES}.html$"))
    assert page.locator("[data-verb], dialog").count() == 0


def test_every_link_is_relative_and_leads_to_a_file(harbour):
    entries = (f"\n## 2026-01-01 — n\n\n**Question:** Berth {n}?\n**Chosen:** open\n" for n in range(120))
    harbour.append("DECISIONS.md", "".join(entries))
    harbour.write("memory/daily_logs/2026-05-20.md", DRAFT.format(topic="buoy", id="../../../outside"))
    harbour.run("serve", "--export", "site", "--language", "zh")
    site = harbour.root / "site"
    assert "时间线" in harbour.read("site/timeline-2.html")
    assert not list(harbour.root.parent.rglob("outside*"))
    for page in site.rglob("*.html"):
        for address in re.findall(r'(?:href|src)="([^"#]+)"', page.read_text("utf-8")):
            assert not address.startswith("/")
            assert (page.parent / address).is_file()


def test_nothing_comes_from_the_private_layers(harbour, project):
    drafts = DRAFT.format(topic="buoy", id="1quokkaa") + DRAFT.format(topic="quokka", id="2quokkab")
    harbour.write("memory/daily_logs_backfill/2026-05-20.md", drafts)
    harbour.run("accept", "1quokkaa")
    harbour.write(
        ".memory/clients/codex/tasks/20260520.md", "## 会话 01\n\n### 🎯 任务摘要\nFeed the quokka\n"
    )
    project.promote(CANDIDATE, to="L2", text="The quokka sets the clock")
    project.promote(ONE_HOUR, to="L3", text="The quokka clears the cache")
    project.revise(ONE_HOUR, chosen="2 hours")
    private = project.list(layers=["backfill", "session", "facts", "sop", "rules"])
    assert {"backfill", "session", "facts", "sop"} <= {entry.layer for entry in private}

    harbour.run("serve", "--export", "site")
    site = contents(harbour.root / "site")
    everything = b"".join([*map(str.encode, site), *site.values()]).decode()
    assert "buoy is checked every spring" in everything
    for trace in ("quokka", *(entry.id for entry in private), *(entry.path for entry in private)):
        assert trace not in everything
    assert str(harbour.root) not in everything


def test_a_second_export_removes_its_own_stale_pages_and_nothing_else(harbour):
    harbour.run("serve", "--export", "site")
    stale = f"decisions/{CANDIDATE}.html"
    own = {"CNAME": b"tides", "decisions/copy.html": (harbour.root / "site" / stale).read_bytes()}
    for name, content in own.items():
        harbour.write(f"site/{name}", content)
    (harbour.root / "memory/daily_logs/2026-03-24.md").unlink()
    harbour.run("serve", "--export", "site")
    site = contents(harbour.root / "site")
    assert stale not in site
    assert own.items() <= site.items()


def test_a_file_or_link_in_the_way_stops_the_export(harbour, tmp_path):
    harbour.write("site/search.html", "mine")
    assert "search.html is in the way" in harbour.run("serve", "--export", "site", status=1).stderr
    assert contents(harbour.root / "site") == {"search.html": b"mine"}

    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    (harbour.root / "site/search.html").unlink()
    (harbour.root / "site/decisions").symlink_to(elsewhere)
    assert "decisions is in the way" in harbour.run("serve", "--export", "site", status=1).stderr
    assert not contents(elsewhere)


def test_only_what_git_tracks_or_would_add_is_published(repository):
    repository.write(".gitignore", "notes/\n*.png\n")
    repository.write(".git/info/exclude", "memory/\n")
    private = "## 2026-05-20 Pay\n\nWe decided on a quokka.\n"
    repository.write("notes/decisions.md", private)
    repository.write("memory/daily_logs/2026-05-20.md", DRAFT.format(topic="quokka", id="1aaaaaaa"))
    repository.write("docs/adr/pay.png", "quokka")
    repository.write(
        "docs/adr/0001-pay.md", "# Fair pay\n\n![chart](pay.png) [talk](../../notes/decisions.md)\n"
    )
    (repository.root / "docs/decisions.md").symlink_to("../notes/decisions.md")
    assert repository.json("serve", "--export", "../site")["entries"] == 1
    everything = b"".join(contents(repository.root.parent / "site").values())
    assert b"Fair pay" in everything
    assert b"quokka" not in everything and b"base64" not in everything

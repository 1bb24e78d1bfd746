"""The review page as a person uses it, in headless Chromium."""

# ruff: noqa: F401, F811 (imported fixtures)
import re

import pytest
from playwright.sync_api import expect
from support.web_support import (
    ASSUMPTIONS,
    CANDIDATE,
    DRAFT,
    ESCALATION,
    FIVE_MINUTES,
    ONE_HOUR,
    browser,
    card,
    harbour,
    server,
    visit,
)

HTML = "<img src=x onerror=\"document.title='ran'\"><script>document.title='ran'</script>'\"></article>"


def appended(harbour, before):
    """The entries added to the journal, with their random ids and times blanked."""
    after = harbour.read("DECISIONS.md")
    assert after.startswith(before)
    return re.sub(r"(?<=## )[\d-]{10}|(?<=Id:\*\* ).{8}|(?<=Recorded:\*\* ).*", "*", after[len(before) :])


@pytest.mark.parametrize(
    ("locale", "confirmed", "choice", "why"),
    [
        ("en-GB", "Confirmed", "45 minutes", "The radio drops out."),
        ("zh-CN", "已确认", "45 分钟", "无线电常掉线。"),
    ],
)
def test_answer_confirm_and_revise_from_the_keyboard(harbour, server, visit, locale, confirmed, choice, why):
    before = harbour.read("DECISIONS.md")
    page = visit(server.url, locale=locale)
    assert page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.id)") == [
        *(ESCALATION, *ASSUMPTIONS, CANDIDATE)
    ]
    page.keyboard.type("ja")
    page.get_by_role("button", name="buy a larger disk").press("Enter")
    page.keyboard.type(why + "\n")
    expect(card(page, ASSUMPTIONS[0])).to_be_focused()
    page.keyboard.press("c")
    expect(card(page, ASSUMPTIONS[0]).locator(".receipt")).to_contain_text(confirmed)
    page.keyboard.type(f"r{choice}\n")
    expect(page.locator("h1")).to_contain_text("2")

    added = appended(harbour, before).split("\n## ")[1:]
    fields = [dict(re.findall(r"(?m)^\*\*(.*?):\*\* (.*)", text)) for text in added]
    assert [(each["Chosen"], each["Supersedes"], each["Ref"]) for each in fields] == [
        ("buy a larger disk", f"{ESCALATION} — answered", "src/gauge.py"),
        ("7 days", f"{ASSUMPTIONS[0]} — confirmed", "src/forecast.py"),
        (choice, f"{ASSUMPTIONS[1]} — revised", "src/gauge.py"),
    ]
    assert {(each["Decided-by"], each["Ruled by"], each["Outcome"]) for each in fields} == {
        ("human", "Test", "applied")
    }
    assert [each.get("Justification") for each in fields] == [
        why,
        "Confirmed on review. The reason given was: Berths are booked about a week ahead,"
        " and the weather correction means little beyond that.",
        None,
    ]


@pytest.mark.parametrize(("locale", "closed"), [("en", "Someone else"), ("zh-CN", "他人")])
def test_bulk_confirm_passes_over_a_card_that_someone_else_closed(
    harbour, project, server, visit, locale, closed
):
    page = visit(server.url, locale=locale)
    page.route("**/version", lambda route: route.fulfill(status=503))  # the page has not noticed yet
    page.keyboard.press("Shift+X")
    expect(page.locator("#selection output")).to_have_text("3")
    project.revise(ASSUMPTIONS[1], chosen="2 小时")
    before = harbour.read("DECISIONS.md")
    page.keyboard.press("Shift+C")
    expect(card(page, ASSUMPTIONS[1])).to_contain_text(closed)
    expect(page.locator("#selection")).to_be_hidden()
    assert re.findall(r"Supersedes:\*\* (.*)", appended(harbour, before)) == [
        f"{id} — confirmed" for id in ASSUMPTIONS[::2]
    ]


def test_confirming_one_rival_settles_the_other(harbour, project, server, visit):
    for choice in ("2 hours", "3 hours"):
        fields = f"**Chosen:** {choice}\n**Decided-by:** human\n**Supersedes:** {ONE_HOUR}\n"
        harbour.append("DECISIONS.md", f"\n## 2026-05-20 — Cache\n\n**Question:** Cache time?\n{fields}")
    page = visit(server.url)
    page.keyboard.type("jjc")
    expect(page.locator(".conflict .receipt b")).to_have_text(["Confirmed", "No longer waiting"])
    assert project.show(ONE_HOUR).in_force.choice == "2 hours"


def test_an_empty_project_says_how_to_begin_and_changes_on_disk_show(project, server, visit):
    page = visit(server.url)
    expect(page.locator("main")).to_contain_text("whyso init")
    first, second = (
        project.record(question, chosen="one", why="Simple.", reversible=True).entry.id
        for question in ("How many workers?", "How many queues?")
    )
    card(page, second).get_by_role("checkbox").check()
    project.confirm(first)
    expect(card(page, first)).to_contain_text("Someone else")
    expect(card(page, second).get_by_role("checkbox")).to_be_checked()
    expect(card(page, second).get_by_role("checkbox")).to_be_focused()


def test_drafts_are_accepted_or_dismissed_and_a_promotion_is_shown_first(harbour, project, server, visit):
    drafts = DRAFT.format(topic="buoy", id="1aaaaaaa") + DRAFT.format(topic="crane", id="2bbbbbbb")
    harbour.write("memory/daily_logs_backfill/2026-05-20.md", drafts)
    page = visit(server.url)
    card(page, "2bbbbbbb").press("d")
    expect(card(page, "1aaaaaaa")).to_be_focused()
    page.keyboard.press("a")
    expect(card(page, CANDIDATE)).to_be_focused()
    assert [entry.title for entry in project.list(layers=["daily"], since="2026-05-07")] == ["buoy"]
    assert project.show("2bbbbbbb").entry.state == "rejected"
    assert '"closed":true' in server.ask("/actions/accept", {"ids": ["2bbbbbbb"]}).text

    page.keyboard.press("p")
    expect(page.locator(".preview")).to_contain_text("40 seconds a week")
    assert not (harbour.root / "memory/global_mem.txt").exists()
    page.keyboard.press("Enter")
    expect(card(page, CANDIDATE)).to_contain_text("Promoted")
    assert "40 seconds a week" in harbour.read("memory/global_mem.txt")


def test_a_refused_ruling_keeps_what_was_typed(harbour, server, visit):
    before, typed = harbour.read("DECISIONS.md"), "use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3lM6"
    page = visit(server.url, locale="zh-CN")
    page.keyboard.type(f"ja{typed}\n")
    expect(page.get_by_role("alert").filter(has_text="机密")).to_be_visible()
    expect(page.locator("#answer [name=chosen]")).to_have_value(typed)
    assert harbour.read("DECISIONS.md") == before


@pytest.mark.parametrize(
    ("locale", "typed", "title", "marked"),
    [
        ("en", "why are forecasts cach", "How long should forecasts be cached?", "forecasts"),
        ("zh-CN", "基准面是怎么定的", "潮高以哪个基准面为准？", "基准面"),
    ],
)
def test_search_as_you_type(harbour, server, visit, locale, typed, title, marked):
    page = visit(server.url, locale=locale)
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.type(typed)
    expect(page.locator(".hits h2").first).to_have_text(title)
    expect(page.locator(".hits mark").first).to_contain_text(marked)

    page.get_by_role("searchbox").fill("gauge")
    page.select_option("[name=layer]", "daily")
    page.fill("[name=until]", "2026-03-31")
    expect(page.locator(".hits h2")).to_have_text(["The gauge's clock drifts"])
    page.goto(f"{server.origin}/search?q=cached&state=superseded")
    expect(page.locator(".hits .gist")).to_have_text(["5 minutes"])


def test_a_decision_shows_its_chain_outcome_files_and_commits(harbour, repository, project, server, visit):
    page = visit(f"{server.origin}/decisions/{FIVE_MINUTES}?token={server.token}")
    assert page.url == f"{server.origin}/decisions/{FIVE_MINUTES}"
    page.locator(".notice").get_by_role("link", name="1 hour").click()
    expect(page).to_have_url(f"{server.origin}/decisions/{ONE_HOUR}")
    expect(page.locator(".chain circle")).to_have_count(3)
    expect(page.locator(".chain path")).to_have_count(2)
    expect(page.locator(".sheet")).to_contain_text("fell from 2,300 to 190")
    expect(page.locator("#code")).to_contain_text("src/cache.py")
    expect(page.locator("#code")).to_contain_text(repository.git("rev-parse", "--short=7", "HEAD"))

    page.keyboard.type("tStill within the quota.\n")
    expect(page.locator(".chain circle")).to_have_count(4)
    page.keyboard.type("r2 hours\n")
    expect(page.locator(".choice")).to_have_text("2 hours")
    assert project.show(ONE_HOUR).in_force.choice == "2 hours"


def test_html_in_entries_stays_text_in_every_view(scratch, project, server, visit):
    why = f"{HTML}\n\n[run](javascript:alert(1)) ![plot](http://127.0.0.1:9/plot.png) **bold**"
    entry = project.record(
        HTML, options=["'><img src=x>", "<b>no</b>"], chosen=HTML, why=why, reversible=True
    ).entry
    scratch.write("docs/adr/0001-markup.md", f"# {HTML}\n\n{why}\n\n| {HTML} |\n|-|\n| `{HTML}` |\n")
    adr = project.list(layers=["adr"])[0]
    page = visit(server.url)
    page.keyboard.type("jr")
    expect(page.locator("#revise h2")).to_have_text(HTML)
    expect(page.locator("#revise .option")).to_have_text(["'><img src=x>", "<b>no</b>"])
    for path in ("/", "/timeline", "/search?q=onerror", f"/decisions/{entry.id}", f"/decisions/{adr.id}"):
        page.goto(server.origin + path)
        expect(page.locator("main")).to_contain_text(HTML)
        assert page.locator("main :is(img, script, b, [onerror], [href^=javascript])").count() == 0
    expect(page.locator(".prose strong")).to_have_text("bold")


def test_language_and_theme_are_kept_and_a_narrow_window_fits(harbour, server, visit):
    page = visit(server.url, viewport={"width": 340, "height": 640}, color_scheme="dark")
    paper = "getComputedStyle(document.body).backgroundColor"
    dark = page.evaluate(paper)
    page.get_by_role("button", name="light and dark").click()
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_role("link", name="待审")).to_be_visible()
    for path in ("/", "/search?q=gauge", "/timeline", f"/decisions/{ONE_HOUR}"):
        page.goto(server.origin + path)
        expect(page.locator("html")).to_have_attribute("lang", "zh-Hans")
        assert page.evaluate(paper) != dark
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        # A control with no name shows in the accessibility tree as a bare role.
        tree = page.locator("body").aria_snapshot()
        assert not re.search(r"(?m)- (?:button|link|checkbox|combobox|textbox|searchbox|img):?$", tree)
        assert tree.count("[level=1]") == 1

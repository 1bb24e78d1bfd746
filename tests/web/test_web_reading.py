"""The page shows entries as they were written, with what a person needs beside them."""

# ruff: noqa: F401, F811 (imported fixtures)
import pytest
from playwright.sync_api import expect
from support.teamwork import HEADER, decide, entry
from support.web_support import browser, card, server, visit

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"/>'


@pytest.fixture
def entry_page(server, visit):
    return lambda id: visit(f"{server.origin}/decisions/{id}?token={server.token}")


def start_of(site, scratch, server):
    if site == "served":
        return server.url
    scratch.run("serve", "--export", "../site")
    return (scratch.root.parent / "site/index.html").as_uri()


def test_text_and_options_are_as_recorded(scratch, project, server, visit):
    why = "Keep __init__.py and build/*/tmp/* as they are: *all* of C:\\new\\_files.\n# Not a heading"
    options = ["read / write", "two\nlines", "src/**/*.py"]
    made = decide(scratch, "layout of __init__.py", why=why, options=[*options, "flat"], chosen="flat")
    page = visit(server.url)
    assert why in card(page, made.id).inner_text()
    assert card(page, made.id).locator(".option").all_inner_texts() == options
    page.keyboard.type("jr")
    page.get_by_role("button", name="two lines").click()
    page.keyboard.press("Enter")
    expect(card(page, made.id)).to_contain_text("Revised")
    assert project.show(made.id).in_force.choice == "two\nlines"
    page.goto(f"{server.origin}/search?q=layout&state=superseded")
    expect(page.locator(".hits li")).to_contain_text("Which layout of __init__.py?")
    expect(page.locator(".hits .excerpt")).to_contain_text("__init__.py and build/*/tmp/*")


def test_an_escalation_is_shown_with_the_ruling_that_it_questions(scratch, project, server, visit):
    project.revise(decide(scratch, "cache").id, chosen="no cache", why="It hid a fault.")
    asked = decide(scratch, "cache", chosen="a small cache", why="The page is slow.")
    side = card(visit(server.url), asked.id).locator(".other")
    for words in ("no cache", "It hid a fault.", "Ruled by Test"):
        expect(side).to_contain_text(words)


def test_rivals_are_together_and_the_loser_is_overruled(scratch, project, server, visit):
    firsts = [decide(scratch, topic) for topic in ("cache", "queue")]
    for day, name in ((1, "Ann"), (2, "Bo")):
        for first, topic in zip(firsts, ("cache", "queue"), strict=True):
            said = {
                "Chosen": f"{name}'s {topic}",
                "Decided_by": "human",
                "Justification": f"{name} tried it.",
            }
            scratch.append(
                "DECISIONS.md",
                entry(f"2099-01-0{day}", topic, **said, **{"Ruled by": name}, Supersedes=first.id),
            )
    page = visit(server.url)
    cards = page.locator("#conflict-cards .card")
    expect(cards.locator("h3")).to_have_text(["cache", "cache", "queue", "queue"])
    for words in (
        "Ann's cache",
        "Ann tried it.",
        "Ruled by Ann",
        "Bo's cache",
        "Bo tried it.",
        "Ruled by Bo",
    ):
        expect(cards.first).to_contain_text(words)
    loser = cards.nth(1).get_attribute("data-id")
    page.keyboard.type("jc")
    expect(cards.locator(".receipt b")).to_have_text(["Confirmed", "No longer waiting"])
    assert f"{loser} — overruled" in scratch.read("DECISIONS.md")


@pytest.mark.parametrize("site", ["served", "exported"])
def test_an_undated_log_has_gits_dates_in_months_with_counts(repository, server, visit, site):
    repository.write("DECISIONS.md", HEADER + entry("2025-03-09", "dated matter"))
    for number, day in enumerate(("2025-02-03", "2025-04-05", "2025-04-06"), 1):
        repository.append("DECISIONS.md", entry(number, f"store {number}"))
        repository.git("add", "-A")
        repository.git("commit", "-qm", "Decide", f"--date={day}T12:00:00")
    page = visit(start_of(site, repository, server))
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".day > h2")).to_have_text(["2025-04-06", "2025-04-05", "2025-03-09", "2025-02-03"])
    expect(page.locator(".month")).to_have_text(["2025-04 2 entries", "2025-03 1 entry", "2025-02 1 entry"])
    page.get_by_role("link", name="store 1").click()
    expect(page.locator(".opening time")).to_have_text("2025-02-03")


def test_a_month_is_reached_on_whichever_page_it_starts(scratch, server, visit):
    days = ["2025-01-15"] * 30 + ["2025-02-15"] * 120
    scratch.write("DECISIONS.md", HEADER + "".join(entry(day, f"store {n}") for n, day in enumerate(days)))
    page = visit(f"{server.origin}/timeline?token={server.token}")
    expect(page.locator(".months a")).to_have_text(["2025-02 120", "2025-01 30"])
    page.get_by_role("link", name="2025-01").click()
    expect(page.locator("#month-2025-01")).to_be_in_viewport()


@pytest.mark.parametrize("site", ["served", "exported"])
def test_an_adr_keeps_its_first_heading_links_and_images(scratch, server, visit, site):
    scratch.write("docs/adr/0001-use-rest.md", "# Use REST\n\nStatus: Accepted\n")
    scratch.write("docs/img/the flow.svg", SVG)
    body = (
        "## Context\n\nSee [the first](./0001-use-rest.md#status).\n\n![The *flow*](../img/the%20flow.svg)\n"
    )
    scratch.write("docs/adr/0002-use-grpc.md", f"---\ntitle: Use gRPC\nstatus: accepted\n---\n\n{body}")
    page = visit(start_of(site, scratch, server))
    page.get_by_role("link", name="Use gRPC").click()
    expect(page.locator(".prose h2")).to_have_text("Context")
    expect(page.get_by_role("img", name="The flow")).to_have_js_property("naturalWidth", 30)
    page.get_by_role("link", name="the first").click()
    expect(page.locator("h1")).to_contain_text("Use REST")


def test_a_superseded_entry_names_its_successor_and_outcomes_get_a_line_each(scratch, project, entry_page):
    scratch.write("docs/adr/0001-rest.md", "# Use REST\n\nStatus: Superseded by ADR-0002\n")
    sections = "## Decision\n\nWe will stream.\n\n## Rationale\n\nPolling cost too much.\n"
    scratch.write("docs/adr/0002-grpc.md", f"# Use gRPC\n\nStatus: Accepted\n\n{sections}")
    notice = entry_page(project.show("ADR-1").entry.id).locator(".notice")
    for words in ("Use gRPC", "Polling cost too much."):
        expect(notice).to_contain_text(words)
    made, results = decide(scratch, "cache"), ["Faster; by half", "Memory doubled"]
    for result in results:
        project.outcome(made.id, result)
    expect(entry_page(made.id).locator(".outcomes li .recorded")).to_have_text(results)


def test_a_tables_row_has_its_columns_names(scratch, project, entry_page):
    scratch.write(
        "docs/decisions.md",
        "| ID | Decision | Why | Owner |\n|-|-|-|-|\n| D1 | Use gRPC | It streams | Ops |\n",
    )
    page = entry_page(project.show("D1").entry.id)
    expect(page.locator(".sheet dt")).to_have_text(["Decision", "Why", "Owner"])
    expect(page.locator(".sheet dd")).to_have_text(["Use gRPC", "It streams", "Ops"])


def test_evidence_is_one_file_apart_from_those_in_the_same_commit(repository, entry_page):
    for path in ("README.md", "docs/README.md", "web/README.md"):
        repository.write(path, "Read me.\n")
    repository.commit()
    made = decide(repository, "cache", evidence=["README.md"])
    repository.write("src/cache.py", "ttl = 1\n")
    repository.commit()
    sections = entry_page(made.id).locator("#code section")
    expect(sections.filter(has_text="Files that it names").locator("li")).to_have_text(["README.md"])
    expect(sections.filter(has_text="same commit").locator("li")).to_have_text(["src/cache.py"])


@pytest.mark.parametrize("site", ["served", "exported"])
def test_back_and_reload_return_to_the_same_hit(scratch, server, visit, site):
    scratch.write("DECISIONS.md", HEADER + "".join(entry("2025-01-15", f"berth {n}") for n in range(70)))
    page = visit(start_of(site, scratch, server))
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("berth")
    expect(page.locator("#found")).to_contain_text("20")
    page.get_by_role("button", name="Show more").click()
    fortieth = page.locator(".hits h2 a").nth(39)
    fortieth.click()
    expect(page.locator(".sheet")).to_be_visible()
    for go in (page.go_back, page.reload):
        go()
        expect(fortieth).to_be_in_viewport()


def test_pins_ruled_out_options_and_an_agents_link_are_shown_and_acted_on(
    scratch, project, server, entry_page
):
    scratch.write("docs/adr/0001-coverage.md", "# Keep coverage local\n\nStatus: Accepted\n")
    scratch.write("docs/adr/0002-reports.md", "# Publish reports\n\nStatus: Accepted\n")
    scratch.run("annotate", "ADR-1", "--ruled-out", "Codecov (an outside service)")
    scratch.run("annotate", "ADR-2", "--supersedes", "ADR-1")
    page = entry_page(project.show("ADR-1").entry.id)
    expect(page.locator(".option")).to_have_text(["Codecov (an outside service)"])
    page.get_by_role("button", name="Pin").click()
    expect(page.locator(".opening .pinned")).to_be_visible()
    page.goto(f"{server.origin}/search?q=should+we+use+Codecov+for+coverage")
    expect(page.locator(".hits .caution")).to_contain_text("Ruled out")
    expect(page.locator(".hits .later")).to_contain_text("Publish reports")
    page.get_by_role("link", name="Inbox").click()
    page.locator("#margin").get_by_role("link", name="Keep coverage local").click()
    page.get_by_role("button", name="Accept the link").click()
    expect(page.locator(".notice")).to_contain_text("Publish reports")
    assert project.show("ADR-1").entry.state == "superseded"

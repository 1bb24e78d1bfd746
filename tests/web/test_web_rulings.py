"""A ruling lands only on the entry that the person was looking at, and typed text is never thrown away."""

# ruff: noqa: F401, F811 (imported fixtures)
import re

import pytest
from playwright.sync_api import expect
from support.teamwork import HEADER, decide, entry, worktree
from support.web_support import browser, card, server, serving, visit

TOPICS = ("cache", "queue", "port", "lock")


@pytest.fixture
def ids(scratch):
    return [decide(scratch, topic).id for topic in TOPICS]


def still_open(project):
    return [each.id for each in project.review()]


def hold(page, pattern):
    """Keep the matching requests waiting. Gives what lets them go."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)
    return lambda: held[0].continue_()


def test_ticks_stay_with_their_entries_through_back(ids, project, server, visit):
    page = visit(server.url)
    page.keyboard.press("Shift+X")
    for held_back in (ids[0], ids[2]):
        card(page, held_back).get_by_role("checkbox").uncheck()
    card(page, ids[0]).get_by_role("link").click()
    page.get_by_role("button", name="Revise").click()
    page.keyboard.type("no cache\n")
    expect(page.locator(".sheet .choice")).to_have_text("no cache")
    page.go_back()
    page.go_back()
    expect(page.locator("#selection output")).to_have_text("2")
    page.keyboard.press("Shift+C")
    expect(page.locator("#toast")).to_have_text("Confirmed (2/2)")
    assert still_open(project) == [ids[2]]


@pytest.mark.parametrize("click_count", [2, 1])
def test_a_second_click_does_not_land_on_the_card_that_slid_under_it(
    scratch, project, server, visit, click_count
):
    first, second = decide(scratch, "cache", why="Long. " * 30), decide(scratch, "queue")
    page = visit(server.url)
    # However the cards' heights fall, the second one's button comes to lie where the first one's was.
    place = card(page, first.id).get_by_role("button", name="Confirm").bounding_box()
    x, y = place["x"] + 10, place["y"] + 10
    page.mouse.click(x, y)
    expect(card(page, first.id)).to_contain_text("Confirmed")
    card(page, second.id).get_by_role("button", name="Confirm").evaluate(
        "(button, y) => (button.closest('.card').style.top = `${y - 10 - button.getBoundingClientRect().top}px`)",
        y,
    )
    assert page.evaluate("([x, y]) => document.elementFromPoint(x, y).dataset.verb", [x, y]) == "confirm"
    page.mouse.down(click_count=click_count)
    page.mouse.up(click_count=click_count)
    expect(page.locator("h1")).to_have_text("One thing waits for you")
    assert still_open(project) == [second.id]
    page.mouse.click(x + 20, y)
    expect(card(page, second.id)).to_contain_text("Confirmed")


def test_a_slow_reply_leaves_alone_the_dialog_that_was_opened_since(ids, project, server, visit):
    page = visit(server.url)
    release = hold(page, "**/actions/confirm")
    page.keyboard.type("jcjrcache ")
    release()
    expect(card(page, ids[0])).to_contain_text("Confirmed")
    page.keyboard.type("access counts")
    expect(page.locator("#revise [name=chosen]")).to_have_value("cache access counts")
    page.keyboard.press("Enter")
    expect(card(page, ids[1])).to_contain_text("Revised")
    assert still_open(project) == ids[2:]


def test_typing_on_after_enter_rules_on_nothing_else(ids, project, server, visit):
    page = visit(server.url)
    release = hold(page, "**/actions/revise")
    page.keyboard.type("jrnone\nbe")
    release()
    page.keyboard.type("cause of caches, cccccccccccccccccccc", delay=30)
    expect(card(page, ids[0])).to_contain_text("Revised")
    assert still_open(project) == ids[1:]


def test_a_teammates_ruling_is_shown_and_the_typed_text_kept(ids, scratch, project, server, visit):
    page = visit(server.url)
    page.keyboard.type("jrtwo caches")
    scratch.git("config", "--global", "user.name", "Teammate")
    theirs = project.revise(ids[0], chosen="no cache", why="It hid a fault.")
    before = scratch.read("DECISIONS.md")
    page.keyboard.press("Enter")
    expect(page.locator("#revise .theirs")).to_have_text("Ruled by Teammate: no cache — It hid a fault.")
    expect(card(page, ids[0])).to_contain_text("Someone else")
    page.keyboard.press("Enter")
    expect(page.locator("#revise")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#revise [name=chosen]")).to_have_value("two caches")
    assert scratch.read("DECISIONS.md") == before
    page.get_by_role("button", name="Replace their ruling").click()
    expect(card(page, ids[0])).to_contain_text("Revised")
    assert project.show(theirs.id).in_force.choice == "two caches"


def test_typed_text_survives_escape_and_a_reload_and_stays_with_its_entry(ids, server, visit):
    page = visit(server.url)
    page.keyboard.type("jrtwo caches")
    page.keyboard.press("Escape")
    page.reload()
    for id, typed in ((ids[1], ""), (ids[0], "two caches")):
        card(page, id).get_by_role("button", name="Revise").click()
        expect(page.locator("#revise [name=chosen]")).to_have_value(typed)
        page.keyboard.press("Escape")


def test_an_entry_that_was_edited_since_it_was_shown_is_not_confirmed(ids, scratch, project, server, visit):
    page = visit(server.url)
    page.route("**/version", lambda route: None)  # the page has not noticed yet
    scratch.write("DECISIONS.md", scratch.read("DECISIONS.md").replace("the plain cache", "no cache at all"))
    page.keyboard.type("jc")
    expect(page.locator("#toast")).to_contain_text("changed since you saw it")
    expect(card(page, ids[0])).to_contain_text("no cache at all")
    assert still_open(project) == ids


def test_a_restart_gets_a_lasting_notice_and_the_new_address_revives_the_page(scratch, project, visit):
    made = decide(scratch, "cache")
    with serving(scratch) as first:
        page = visit(first.url)
        page.keyboard.type("jrno cache")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    expect(page.locator("h1")).to_have_text("The queue cannot be checked")
    with serving(scratch) as second:
        expect(page.locator("#trouble")).to_contain_text("restarted")
        page.context.new_page().goto(second.url)
        page.bring_to_front()
        expect(page.locator("#trouble")).to_be_hidden()
        page.keyboard.press("Enter")
        expect(card(page, made.id)).to_contain_text("Revised")


def test_a_switch_of_branch_is_named_as_the_cause(repository, visit):
    repository.write("DECISIONS.md", HEADER + entry("2026-01-05", "port"))
    repository.commit()
    repository.git("switch", "-qc", "feature")
    made = decide(repository, "cache")
    repository.commit()
    with serving(repository, "--port", "0") as server:
        page = visit(server.url)
        repository.git("switch", "-q", "main")
        expect(card(page, made.id)).to_contain_text("No longer in the files that are checked out")
        page.reload()
        expect(page.locator("#problems")).to_contain_text("changed from feature to main")
        expect(page.locator("h1")).to_have_text("The queue may be incomplete")


def test_a_merge_that_stopped_is_named_as_the_cause(repository, server, visit):
    for branch in ("other", "main"):
        repository.git("checkout", "-qB", branch, "main")
        repository.write("DECISIONS.md", HEADER + entry("2026-01-05", f"{branch} port"))
        repository.commit()
    page = visit(server.url)
    expect(page.locator("h1")).to_have_text("Nothing waits for you")
    repository.git("merge", "other", check=False)
    expect(page.locator("#problems")).to_contain_text("merge conflict in DECISIONS.md")
    expect(page.locator("h1")).not_to_contain_text("Nothing waits")
    repository.git("merge", "--abort")
    expect(page.locator("h1")).to_have_text("Nothing waits for you")


def test_another_worktrees_entry_is_ruled_on_in_that_worktree(repository, server, visit):
    tree = worktree(repository, "feature")
    made = decide(tree, "cache")
    page = visit(server.url)
    expect(card(page, made.id).locator(".branch")).to_contain_text("feature")
    page.keyboard.type("jo")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".opening .state")).to_have_text("confirmed")
    assert f"{made.id} — confirmed" in tree.read("DECISIONS.staged.md")
    assert not (repository.root / "DECISIONS.md").exists()


def test_a_ruling_is_upheld_against_an_agents_rival(scratch, project, server, visit):
    ruling = project.revise(decide(scratch, "cache").id, chosen="no cache")
    scratch.append("DECISIONS.md", entry("2099-01-01", "cache", Chosen="two caches"))
    page = visit(server.url)
    expect(page.locator("#conflict-cards .other")).to_contain_text("no cache")
    page.get_by_role("button", name="Uphold").click()
    expect(page.locator("h1")).to_have_text("Nothing waits for you")
    assert project.show(ruling.id).in_force.choice == "no cache"


def test_a_lost_entry_is_restored_or_let_go(repository, project, server, visit):
    kept, dropped = decide(repository, "cache"), decide(repository, "queue")
    (repository.root / "DECISIONS.md").unlink()
    page = visit(server.url)
    expect(page.locator("h1")).to_have_text("2 things wait for you")
    page.keyboard.type("ja")
    expect(page.locator("#assumed-cards h3")).to_have_text(["Which cache?"])
    card(page, dropped.id).get_by_role("button", name="Let it go").click()
    page.locator("#forget").get_by_role("button", name="Let it go").click()
    expect(page.locator("h1")).to_have_text("One thing waits for you")
    assert still_open(project) == [kept.id] and not repository.json("review")["lost"]


def test_a_stale_decision_is_kept_revised_or_retracted(repository, project, server, visit):
    repository.write("src/cache.py", "ttl = 1\n")
    made = [
        decide(repository, topic, refs=["src/cache.py"], evidence=["src/cache.py"]) for topic in TOPICS[:3]
    ]
    repository.commit()
    repository.git("rm", "-q", "src/cache.py")
    repository.commit()
    page = visit(server.url)
    expect(page.locator("#stale-cards [data-field=Stale]")).to_have_text([re.compile("src/cache.py")] * 3)
    for each, keys in zip(made, ("c", "rno queue\n", "wIt was never so.\n"), strict=True):
        card(page, each.id).focus()
        page.keyboard.type(keys)
        expect(card(page, each.id).locator(".receipt")).to_be_visible()
    expect(page.locator("h1")).to_have_text("Nothing waits for you")
    assert [project.show(each.id).entry.state for each in made] == ["applied", "superseded", "retracted"]
    assert "stale-ref" not in repository.run("check", "--json").stdout


def test_each_recurring_rule_of_a_note_is_offered_and_written_as_shown(scratch, project, server, visit):
    rules = ["Run the migrations before every deploy", "Never store tide heights as floats"]
    for day in (1, 2, 3):
        body = f"### Conclusion\nDay {day}: {TOPICS[day]}.\n\n### Future rules\n- {rules[0]}\n- {rules[1]}\n"
        scratch.write(
            f"memory/daily_logs/2026-05-0{day}.md", f"## 2026-05-0{day} 09:00:00 ｜{TOPICS[day]}\n\n{body}"
        )
    page = visit(server.url)
    for rule in reversed(rules):
        offered = page.locator("#candidate-cards .card:not(.settled)", has_text=rule)
        offered.get_by_role("button", name="Promote").click()
        expect(page.locator(".preview")).to_contain_text(rule)
        previewed = page.locator(".preview pre").first.inner_text()
        page.keyboard.press("Enter")
        expect(offered).to_have_count(0)
        assert previewed.splitlines()[-1] in scratch.read("memory/global_mem_insight.txt")
    expect(page.locator("h1")).to_have_text("Nothing waits for you")

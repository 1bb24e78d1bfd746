"""The ruling flows and the export in Firefox, driven through Marionette: Playwright needs a patched build."""

# ruff: noqa: F401, F811 (imported fixtures)
import socket
import subprocess

import pytest
from marionette_driver import By, Wait, errors
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette
from support.teamwork import HEADER, decide, entry
from support.web_support import ASSUMPTIONS, ESCALATION, harbour, program_of, server


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def until(self, script):
        """Wait for a JavaScript expression to be true, in which `$` is `querySelector`."""
        source = f"const $ = (selector) => document.querySelector(selector); return Boolean({script});"
        waiting = Wait(self.driver, timeout=30, ignored_exceptions=errors.JavascriptException)
        waiting.until(lambda driver: driver.execute_script(source), message=script)

    def shows(self, selector, text):
        self.until(f"document.readyState === 'complete' && $({selector!r}).textContent.includes({text!r})")

    def click(self, selector):
        self.until(f"document.readyState === 'complete' && $({selector!r})")
        self.driver.find_element(By.CSS_SELECTOR, selector).click()

    def type(self, text):
        self.driver.actions.sequence("key", "keyboard").send_keys(text.replace("\n", Keys.RETURN)).perform()


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    program, profile = program_of("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (profile / "user.js").write_text(
        f'user_pref("marionette.port", {port});\nuser_pref("network.dns.disabled", true);\n'
    )
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(profile)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            connected = Marionette("127.0.0.1", port=port)
            connected.raise_for_port(timeout=120)
            connected.start_session()
            yield connected
            connected.delete_session()
        finally:
            process.terminate()


@pytest.fixture
def firefox(driver):
    return Firefox(driver)


def card(id):
    return f'.card[data-id="{id}"]'


def test_answer_confirm_and_revise(harbour, project, server, firefox):
    firefox.driver.navigate(server.url)
    firefox.type("jaarchive them\n")
    firefox.shows(card(ESCALATION), "Answered")
    firefox.type("c")
    firefox.shows(card(ASSUMPTIONS[0]), "Confirmed")
    firefox.type("r45 分钟\n")
    firefox.shows(card(ASSUMPTIONS[1]), "Revised")
    assert [project.show(id).in_force.choice for id in (ESCALATION, *ASSUMPTIONS[:2])] == [
        *("archive them", "7 days", "45 分钟")
    ]


def test_ticks_stay_with_their_entries_through_back(scratch, project, server, firefox):
    ids = [decide(scratch, topic).id for topic in ("cache", "queue", "port", "lock")]
    firefox.driver.navigate(server.url)
    for selector in (
        "#select-all",
        f"{card(ids[0])} > input",
        f"{card(ids[2])} > input",
        f"{card(ids[0])} h3 a",
    ):
        firefox.click(selector)
    firefox.click(".sheet [data-verb=revise]")
    firefox.type("no cache\n")
    firefox.shows(".sheet .choice", "no cache")
    firefox.driver.go_back()
    firefox.driver.go_back()
    firefox.shows("#selection output", "2")
    firefox.click("#confirm-selected")
    firefox.shows("#toast", "Confirmed (2/2)")
    assert [each.id for each in project.review()] == [ids[2]]


def test_a_double_click_is_one_ruling_and_a_teammates_ruling_keeps_the_text(
    scratch, project, server, firefox
):
    ids = [decide(scratch, "cache", why="Long. " * 30).id, decide(scratch, "queue").id]
    firefox.driver.navigate(server.url)
    button = firefox.driver.find_element(By.CSS_SELECTOR, f"{card(ids[0])} [data-verb=confirm]")
    mouse = firefox.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.click(button).pause(300).click().perform()
    firefox.shows("h1", "One thing")
    firefox.click(f"{card(ids[1])} [data-verb=revise]")
    firefox.type("two queues")
    project.revise(ids[1], chosen="no queue")
    firefox.type("\n")
    firefox.shows("#revise .theirs", "no queue")
    firefox.until("$('#revise').open && $('#revise [name=chosen]').value === 'two queues'")
    assert project.show(ids[1]).in_force.choice == "no queue"


@pytest.mark.parametrize("site", ["served", "exported"])
def test_search_and_back_to_the_same_hit(scratch, server, firefox, site):
    scratch.write("DECISIONS.md", HEADER + "".join(entry("2025-01-15", f"berth {n}") for n in range(70)))
    scratch.run("serve", "--export", "site")
    firefox.driver.navigate(server.url if site == "served" else (scratch.root / "site/index.html").as_uri())
    firefox.click("nav a[href*=search]")
    firefox.until("document.activeElement.name === 'q'")
    firefox.type("berth")
    firefox.until("location.search.endsWith('berth') && $('.hits mark').textContent === 'berth'")
    firefox.click("#more")
    firefox.click(".hits li:nth-child(40) a")
    firefox.shows(".sheet", "the plain berth")
    is_in_view = "$('.hits li:nth-child(40)').getBoundingClientRect().top < innerHeight"
    firefox.driver.go_back()
    firefox.until(is_in_view)
    # Marionette's own refresh is a forced one, which always starts at the top.
    firefox.driver.execute_script("document.body.id = 'old'; setTimeout(() => location.reload())")
    firefox.until(f"!$('#old') && {is_in_view}")

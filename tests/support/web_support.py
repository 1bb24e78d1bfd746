"""What the review page's tests share: the example project, a running server, and a browser."""

import http.client
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from support import paths
from support.paths import PROGRAM_FOLDER

EXAMPLE = paths.CHECKOUT / "examples" / "harbour"
ESCALATION, ASSUMPTIONS, CANDIDATE = "4sk7b2gw", ["9ag5k8wq", "0xe2t7fm", "6vh3n8ck"], "9m4hzr2b"
FIVE_MINUTES, ONE_HOUR = "7kq2m9xd", "3fv8w1tc"
DRAFT = """\
## 2026-05-20 09:00:00 ｜{topic}

meta:
  id: {id}
  source: transcripts/quokka.jsonl

### Conclusion
The harbour's {topic} is checked every spring.

### Upgrade candidate
none

"""

# Read now, since each test's environment is cleaned.
_IS_CI = bool(os.environ.get("CI"))
_OFFLINE = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
_TIMEOUT = 20_000


class Server:
    def __init__(self, url):
        self.url, self.host = url, urlsplit(url).netloc
        self.origin, self.token = f"http://{self.host}", url.partition("token=")[2]

    def send(self, path, order=None, **headers):
        """A request with just these headers; a POST if there is an order. The reply has its `text`."""
        connection = http.client.HTTPConnection(self.host, timeout=60)
        body = order if order is None or isinstance(order, bytes) else json.dumps(order)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if order is None else "POST", path, body, named)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def ask(self, path, order=None, **headers):
        return self.send(path, order, X_Whyso_Token=self.token, **headers)


@contextmanager
def serving(scratch, *flags, opens_browser=False):
    command = [PROGRAM_FOLDER / "whyso", "serve", *([] if opens_browser else ["--no-open"]), *flags]
    with subprocess.Popen(command, cwd=scratch.root, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield Server(process.stdout.readline().strip())
        finally:
            process.terminate()


@pytest.fixture
def harbour(scratch):
    shutil.copytree(EXAMPLE, scratch.root, dirs_exist_ok=True)
    return scratch


@pytest.fixture
def server(scratch):
    with serving(scratch, "--port", "0") as running:
        yield running


def card(page, id):
    return page.locator(f'.card[data-id="{id}"]')


def program_of(*names):
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if _IS_CI else pytest.skip)(f"These tests need `{names[0]}` on the PATH.")
    return program


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = program_of("chromium", "google-chrome")
    expect.set_options(timeout=_TIMEOUT)
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path_factory.mktemp("browser"))}
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_OFFLINE, env=environment)


@pytest.fixture
def visit(browser):
    """Opens an address in a new profile. A script error or a breach of the content policy fails the test."""
    contexts, faults = [], []

    def open_page(url, **settings):
        contexts.append(browser.new_context(**settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(_TIMEOUT)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults

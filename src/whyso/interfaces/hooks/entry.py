"""One hook call, from stdin to stdout.

Whatever happens, the agent goes on: a failure gives an empty answer, and is left for `doctor`.
"""

import json
import os
import sys
import time
from contextlib import suppress

from whyso import hosts
from whyso.base import layout, limits
from whyso.base.errors import UsageError, WhysoError
from whyso.hosts.common import jsonl, payloads
from whyso.hosts.common.events import Answer, Event, Payload
from whyso.hosts.common.host import Host

_TIMEOUT_SECONDS = 0.5
_LONGEST_LOG = 64 * limits.KB


def answer(folder: str, arguments: list[str]) -> None:
    """Arguments after the host are ignored: a Windows shell passes on the rest of the line."""
    label = next((argument.rstrip(";") for argument in arguments if not argument.startswith("-")), "")
    payload, reply = {}, {}
    try:
        if label == "warm-up":
            from whyso.operations.hooks.background_index import warm_up
            from whyso.operations.workspace import Workspace

            return warm_up(Workspace(folder))
        payload = _payload()
        if label not in hosts.MODULES:
            raise UsageError("The host must be one of {names}.", names=", ".join(hosts.MODULES))
        host = _sender(label, payload)
        payload, said = host.normalised(payload), Answer()
        if event := payloads.read(label, host, payload):
            folder = payloads.project_folder(folder, host.roots(payload), jsonl.string(payload, "cwd"))
            is_borrowed = event.sender == label != host.name  # from the project's settings, not the plugin
            if not (is_borrowed and _has_own_hooks(host, folder)):
                said = _respond(folder, label, event)
        reply = host.reply(payloads.event_name(payload), said)
    except BaseException as error:
        _report(folder, label, error)
    if reply or (label in hosts.MODULES and _sender(label, payload).needs_reply):
        print(json.dumps(reply, ensure_ascii=False))
    return None


def _payload() -> Payload:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(limits.HOOK_INPUT_BYTES + 1)
    if len(data) > limits.HOOK_INPUT_BYTES:
        raise UsageError("The event is over {size} MB.", size=limits.HOOK_INPUT_BYTES // limits.MB)
    # Cursor on Windows may send two byte-order marks, and text in the wrong code page.
    payload = json.loads(data.decode(json.detect_encoding(data), "replace").lstrip("\ufeff"))
    if not isinstance(payload, dict):
        raise UsageError("The event is not a JSON object.")
    return payload


def _sender(label: str, payload: Payload) -> Host:
    named = hosts.named(label)
    if not named.lends_hooks or named.recognises(payload):
        return named
    return next((host for host in hosts.every() if host.recognises(payload)), named)


def _has_own_hooks(host: Host, folder: str) -> bool:
    """Then the borrowed ones keep quiet, since its own get more events and can ask the person."""
    path = os.path.join(layout.locate(folder or ".").root, host.wiring.hooks_file)
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return f"whyso hook {host.name}".encode() in file.read(limits.SETTINGS_BYTES)


def _respond(folder: str, label: str, event: Event) -> Answer:
    from whyso.operations.hooks.dispatch import respond
    from whyso.operations.workspace import Workspace

    workspace = Workspace(folder or ".", timeout=_TIMEOUT_SECONDS)
    with workspace.speaking():
        return respond(workspace, event, lambda error: _report(folder, f"{label} {event.kind}", error))


def _report(folder: str, doing: str, error: BaseException) -> None:
    from whyso.base import secrets
    from whyso.base.text import shorten, tidy

    line = shorten(secrets.mask(tidy(f"hook {doing}: {type(error).__name__}: {error}"[:5000])), 400)
    print(f"whyso: {line}", file=sys.stderr)
    with suppress(OSError, WhysoError):  # it is on stderr
        root = layout.locate(folder if os.path.isdir(folder) else ".").root
        path = layout.state_file(root, layout.HOOK_FAILURES)
        is_full = os.path.exists(path) and os.path.getsize(path) > _LONGEST_LOG
        with open(path, "w" if is_full else "a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S')} {line}\n")

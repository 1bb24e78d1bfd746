"""Test the set-up, and say how to mend it. The exit status is 1 if a test ends in an error.

example:
  whyso doctor
"""

from whyso.interfaces.command import Options, Reply
from whyso.interfaces.console import styled
from whyso.operations.setup.doctor import ERROR, OK, WARNING, doctor
from whyso.operations.workspace import Workspace

_STYLES = {OK: "green", WARNING: "yellow", ERROR: "red"}


def run(workspace: Workspace, options: Options) -> Reply:
    checks = doctor(workspace)
    width = max(len(check.name) for check in checks)
    lines = []
    for name, status, message, remedy in checks:
        lines.append(f"{styled(f'{status:<7}', _STYLES[status])}  {name:<{width}}  {message}")
        if remedy:
            lines.append(f"{'':<{width + 11}}{remedy}")
    is_sound = all(check.status != ERROR for check in checks)
    data = {"ok": is_sound, "checks": [check._asdict() for check in checks]}
    return Reply(data, "\n".join(lines), 0 if is_sound else 1)

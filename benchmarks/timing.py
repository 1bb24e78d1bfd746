"""Timing whole processes and servers in a scratch home folder with a cleaned environment."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

ESCALATED = 3  # a random sentence may read as a risk
PROGRAMS = Path(sys.executable).parent


class Sample(NamedTuple):
    milliseconds: float
    megabytes: float = 0.0


def median(samples: Sequence[Sample]) -> Sample:
    return Sample(*map(statistics.median, zip(*samples, strict=True)))


def timed(action: Callable[[], object]) -> Sample:
    start = time.perf_counter()
    action()
    return Sample((time.perf_counter() - start) * 1000)


def scratch_environment(home: Path) -> dict[str, str]:
    home.mkdir(parents=True, exist_ok=True)
    (home / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.com\n")
    return {"HOME": str(home), "PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", "LANG": "C.UTF-8"}


class Shell:
    def __init__(self, folder: Path, environment: dict[str, str]) -> None:
        self.settings = {"cwd": folder, "env": environment}

    def run(self, *command: object, stdin: str = "") -> Sample:
        return timed(lambda: self.output(*command, stdin=stdin))

    def output(self, *command: object, stdin: str = "") -> str:
        done = subprocess.run(
            list(map(str, command)), input=stdin, capture_output=True, text=True, **self.settings
        )
        is_gate = "check" in command and done.returncode == 1  # which such an escalation fails
        if done.returncode not in (0, ESCALATED) and not is_gate:
            raise RuntimeError(f"{command} failed: {done.stdout[-500:]}{done.stderr[-500:]}")
        return done.stdout

    def weigh(self, *command: object) -> Sample:
        """With peak memory. A small go-between starts it, since a child's peak counts its parent's."""
        milliseconds, kilobytes = map(
            float, self.output(sys.executable, "-S", "-c", _WEIGH, *command).split()[-2:]
        )
        return Sample(milliseconds, kilobytes / (1024**2 if sys.platform == "darwin" else 1024))


_WEIGH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print("", (time.perf_counter() - start) * 1000, usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class McpServer:
    def __init__(self, shell: Shell, *command: object) -> None:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(list(map(str, command)), text=True, **pipes, **shell.settings)
        who = {"name": "benchmark", "version": "1"}
        self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=who)
        self._send(method="notifications/initialized")

    def call(self, tool: str, **arguments: object) -> Sample:
        return timed(lambda: self._request("tools/call", name=tool, arguments=arguments))

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def _send(self, **message: object) -> None:
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self.process.stdin.flush()

    def _request(self, method: str, **params: object) -> None:
        self._send(id=1, method=method, params=params)
        while "id" not in (reply := json.loads(self.process.stdout.readline())):
            pass
        if "error" in reply or reply["result"].get("isError"):
            raise RuntimeError(f"{method} failed: {reply}")

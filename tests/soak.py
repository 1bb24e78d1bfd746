"""Sixteen writers and three readers under kills and faults. Nothing that was acknowledged may be harmed.

    python tests/soak.py --kills 1000 --seed 1

Among the faults are git commands that destroy entries, which `whyso restore` must bring back, and whichever of
Prettier, mdformat and markdownlint are installed. It needs Linux: the project lives on a small disk in memory, mounted in a namespace of its own.
"""

import argparse
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from support.hook_host import Host
from support.mcp_client import Client

from whyso.base.locks import Lock

PROGRAM = str(Path(sys.executable).parent / "whyso")
# Root ignores a read-only folder until it gives up that power.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"]
BRANCHES = ("main", "other")
DESTRUCTIVE = (
    "restore .",
    "reset -q --hard",
    "stash -qu; stash drop -q",
    "clean -qfdx",
    "add -A; commit -qm Records; revert --no-edit HEAD",
    "add -A; commit -qm Records; rebase -q --exec false HEAD~1; rebase --abort",
)
FORMATTERS = (
    ["prettier", "--write"],
    ["prettier", "--prose-wrap", "always", "--write"],
    [str(Path(sys.executable).parent / "mdformat")],
    ["markdownlint", "--fix"],
)


def state_of(mark):
    """The state in which a call is recorded, and must stay."""
    return "escalated" if int(mark[4:-1]) % 5 == 0 else "assumed"


def reason(mark):
    return f"因为 {mark} " * 40 + "end"


def is_torn(entry):
    return entry["state"] == "incomplete" or (
        entry["layer"] == "journal" and "Recorded" not in entry["fields"]
    )


class Soak:
    def __init__(self, disk, seed, damages_mid_use):
        self.damages_mid_use = damages_mid_use
        self.disk, self.root = disk, disk / "project"
        self.chance = random.Random(seed)
        self.marks = (f"mark{number}x" for number in itertools.count())
        self.guard = threading.Lock()
        self.running = set()
        self.acknowledged = {"entry": set(), "round": set()}
        self.counts = Counter()
        self.faults = []
        self.is_over = threading.Event()

    def next_mark(self):
        with self.guard:
            return next(self.marks)

    def whyso(self, *arguments, stdin=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen([*UNPRIVILEGED, PROGRAM, *arguments], cwd=self.root, text=True, **pipes)
        self.running.add(process)
        output, errors = process.communicate(stdin, timeout=100)
        self.running.discard(process)
        if "Traceback" in errors or process.returncode not in (0, 1, 3, -9):
            self.faults.append(f"{arguments[0]} ended with {process.returncode}: {errors[-1500:]}")
        return process.returncode, output, errors

    def git(self, *arguments):
        return subprocess.run(["git", *arguments], cwd=self.root, capture_output=True).returncode == 0

    def write_by_cli(self):
        mark = self.next_mark()
        facts = "--irreversible" if state_of(mark) == "escalated" else "--reversible"
        record = ("record", f"{mark}?", "--chosen", mark, facts)
        arguments = record if self.chance.random() < 0.7 else ("note", mark, "--conclusion", mark)
        # A caller that got no answer tries again, which must not double the entry.
        while not self.is_over.is_set():
            if self.whyso(*arguments, "--why", reason(mark))[0] in (0, 3):
                return self.acknowledged["entry"].add(mark)
            self.counts["writes killed or refused"] += 1
        return None

    def write_by_mcp(self):
        client = Client(self.root, program=[*UNPRIVILEGED, PROGRAM])
        with contextlib.suppress(OSError, ValueError), client:
            self.running.add(client.process)
            while not self.is_over.is_set():
                mark = self.next_mark()
                call = {
                    "question": f"{mark}?",
                    "chosen": mark,
                    "why": reason(mark),
                    "reversible": state_of(mark) != "escalated",
                    "risks": ["none"],
                }
                if not client.request("tools/call", name="record", arguments=call)["isError"]:
                    self.acknowledged["entry"].add(mark)
                time.sleep(0.05)
        client.process.wait()
        self.running.discard(client.process)

    def write_by_hooks(self):
        mark = self.next_mark()
        host = Host(self, session=mark)
        events = [host.payload("prompt", prompt="Go on"), host.payload("stop", last_assistant_message=mark)]
        answers = [self.whyso("hook", "claude-code", stdin=json.dumps(event)) for event in events]
        if any(status == 1 for status, _, _ in answers):
            self.faults.append("a hook failed its host")
        if all(status == 0 and not errors for status, _, errors in answers):
            self.acknowledged["round"].add(mark)

    def read(self):
        asking = self.chance.choice([("list", "-n", "50"), ("recall", "因为 end", "--layer", "journal")])
        status, output, _ = self.whyso(*asking, "--json")
        if status == 1:
            self.faults.append(f"{asking[0]} was refused: {output}")
        if status == 0:
            self.counts["reads"] += 1
            self.inspect(json.loads(output)["entries"])

    def inspect(self, entries):
        """The marks of the entries that are shown as whole, having checked that they are."""
        whole = [each for each in entries if each["layer"] != "session" and not is_torn(each)]
        marks = [each["title"].rstrip("?") for each in whole]
        for mark, entry in zip(marks, whole, strict=True):
            if entry["state"] != (state_of(mark) if entry["layer"] == "journal" else "applied"):
                self.faults.append(f"{mark} has become {entry['state']}")
            is_whole = "".join(reason(mark).split()) in "".join(entry["text"].split())
            if not is_whole or set(re.findall(r"mark\d+x", entry["text"])) != {mark}:
                self.faults.append(f"half an entry, or two mixed, shown as whole: {entry['text']}")
        return marks

    def kill_one(self):
        victims = [process for process in list(self.running) if process.poll() is None]
        if victims:
            self.chance.choice(victims).kill()
            self.counts["kills"] += 1

    def deleted_cache(self):
        shutil.rmtree(self.root / ".whyso/cache", ignore_errors=True)

    def corrupt_cache(self):
        lock = (
            contextlib.nullcontext()
            if self.damages_mid_use
            else Lock(str(self.root / ".whyso/state/index.lock"))
        )
        with contextlib.suppress(OSError, IndexError), lock:
            files = [path for path in (self.root / ".whyso/cache").rglob("*") if path.is_file()]
            with self.chance.choice([path for path in files if path.name != ".gitignore"]).open(
                "r+b"
            ) as file:
                file.write(self.chance.randbytes(2000))

    def full_disk(self):
        with contextlib.suppress(OSError), (self.disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 20))
        time.sleep(0.5)
        (self.disk / "filler").unlink()

    def read_only_folder(self):
        for change in ("a-w", "u+w"):
            subprocess.run(["chmod", "-R", change, self.root], capture_output=True)
            time.sleep(0.4)

    def checkout(self):
        """Git refuses while a record is newer than the last commit, so it takes some tries."""
        target = BRANCHES[(self.counts["checkouts made"] + 1) % 2]
        for _ in range(20):
            if (
                self.git("add", "-A")
                and self.git("commit", "-qm", "Records")
                and self.git("checkout", "-q", target)
            ):
                self.counts["checkouts made"] += 1
                return

    def destructive_git(self):
        for command in self.chance.choice(DESTRUCTIVE).split("; "):
            self.git(*command.split())
        self.git("revert", "--abort")
        self.git("rebase", "--abort")
        if self.chance.random() < 0.5:
            self.restore()

    def restore(self):
        status, output, _ = self.whyso("restore", "--json")
        self.counts["entries restored"] += len(json.loads(output)["entries"]) if status == 0 else 0
        return status == 0

    def formatter(self):
        """It saves what it read a while before, so it is a stale editor too."""
        command = self.chance.choice([each for each in FORMATTERS if shutil.which(each[0])] or [["true"]])
        paths = [*self.root.glob("DECISIONS.md"), *self.root.glob("memory/daily_logs/2*.md")]
        subprocess.run([*command, *paths], cwd=self.root, capture_output=True, stdin=subprocess.DEVNULL)

    def disturb(self):
        faults = [
            self.deleted_cache,
            self.corrupt_cache,
            self.full_disk,
            self.read_only_folder,
            self.checkout,
            self.destructive_git,
            self.destructive_git,
            self.formatter,
        ]
        for fault in self.chance.sample(faults, len(faults)):
            time.sleep(0.5)
            fault()
            self.counts[fault.__name__.replace("_", " ")] += 1

    def repeat(self, action):
        try:
            while not self.is_over.is_set():
                action()
        except Exception as error:
            self.faults.append(f"{action.__name__}: {error!r}")

    def run(self, kills):
        self.root.mkdir()
        assert self.git("init", "-qb", "main") and self.git("commit", "-qm", "Start", "--allow-empty")
        assert self.git("branch", "other") and self.git("config", "gc.auto", "0")
        actions = [self.write_by_cli] * 10 + [self.write_by_mcp] * 2 + [self.write_by_hooks] * 4
        threads = [
            threading.Thread(target=self.repeat, args=[each])
            for each in (*actions, *[self.read] * 3, self.disturb)
        ]
        for thread in threads:
            thread.start()
        while self.counts["kills"] < kills and not self.faults:
            time.sleep(self.chance.uniform(0, 0.3))
            self.kill_one()
        self.is_over.set()
        for thread in threads:
            thread.join()
        self.verify()

    def verify(self):
        found = set()
        assert self.restore()
        assert self.git("add", "-A") and self.git("commit", "-qm", "Records", "--allow-empty")
        for branch in BRANCHES:
            assert self.git("checkout", "-q", branch)
            entries = json.loads(self.whyso("list", "-n", "0", "--json")[1])["entries"]
            marks = self.inspect(entries)
            for mark in (mark for mark, count in Counter(marks).items() if count > 1):
                self.faults.append(f"{mark} is doubled: {[e['text'] for e in entries if mark in e['title']]}")
            found.update(marks)
        rounds = Counter(
            re.findall(r"mark\d+x", " ".join(each["text"] for each in entries if each["layer"] == "session"))
        )
        self.faults += [f"entry {mark} is lost" for mark in self.acknowledged["entry"] - found]
        self.faults += [
            f"round {mark} is lost or doubled" for mark in self.acknowledged["round"] if rounds[mark] != 1
        ]
        if self.whyso("record", "Last?", "--chosen", "Yes", "--by", "human")[0]:
            self.faults.append("a lock is stuck")
        self.faults += [f"process {pid} is left" for pid in self.survivors()]
        self.counts.update({f"acknowledged {what}": len(marks) for what, marks in self.acknowledged.items()})

    def survivors(self):
        """A hook may have left the first index to a process of its own, which gets time to finish."""
        for _ in range(600):
            left = subprocess.run(
                ["pgrep", "-f", str(self.root)], capture_output=True, text=True
            ).stdout.split()
            left += [process.pid for process in self.running]
            if not left:
                break
            time.sleep(0.1)
        return left


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--between-uses", action="store_true", help="never corrupt an index that is being read"
    )
    parser.add_argument("--disk", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.disk:
        with tempfile.TemporaryDirectory() as disk, tempfile.TemporaryDirectory() as spare:
            identity = {
                f"GIT_{role}_{part}": "soak@example.com"
                for role in ("AUTHOR", "COMMITTER")
                for part in ("NAME", "EMAIL")
            }
            environment = {"HOME": f"{disk}/home", "PATH": os.environ["PATH"], "LANG": "C.UTF-8", **identity}
            environment["TMPDIR"] = spare  # takes the second copies while the disk is full
            inner = ["unshare", "--map-root-user", "--mount", sys.executable, *sys.argv, "--disk", disk]
            return subprocess.run(inner, env=environment).returncode
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "soak", options.disk], check=True)
    (options.disk / "home").mkdir()
    soak = Soak(options.disk, options.seed, not options.between_uses)
    soak.run(options.kills)
    print(json.dumps({**soak.counts, "faults": soak.faults[:20]}, indent=1, ensure_ascii=False))
    return bool(soak.faults)


if __name__ == "__main__":
    sys.exit(main())

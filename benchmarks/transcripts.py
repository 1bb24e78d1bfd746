"""Time the transcript index on generated sessions, in a scratch home folder that is removed afterwards.

    python benchmarks/transcripts.py --megabytes 1000 --dialogue 0.3

Sessions are Claude Code's and Codex's. Words follow Zipf's law, and a third of the exchanges are Chinese.
"""

import argparse
import itertools
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

WHYSO = str(Path(sys.executable).with_name("whyso"))
SESSION_BYTES = 5_000_000
OTHER_SESSIONS = 5_000


def sentences(chooser: random.Random, *, chinese: bool) -> list[str]:
    alphabet = [chr(0x4E00 + at * 6) for at in range(3000)] if chinese else "etaoinshrdlucmfwypvbgk"
    sizes = (1, 3) if chinese else (2, 10)
    words = ["".join(chooser.choices(alphabet, k=chooser.randint(*sizes))) for _ in range(50_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    gap, stop = ("", "。") if chinese else (" ", ". ")
    return [gap.join(chooser.choices(words, cum_weights=weights, k=14)) + stop for _ in range(100_000)]


def row(host: str, folder: Path, role: str, text: str) -> bytes:
    when = {"timestamp": "2026-03-14T12:00:00.000Z"}
    if host == "codex":
        kind = {"user": "UserMessage", "assistant": "AgentMessage", "tool": "CommandExecution"}[role]
        item = {"type": kind} | (
            {"aggregated_output": text} if role == "tool" else {"content": [{"text": text}]}
        )
        data = {"type": "event_msg", "payload": {"type": "item_completed", "item": item}}
    else:
        block = {"type": "tool_result", "content": text} if role == "tool" else {"type": "text", "text": text}
        data = {"type": role.replace("tool", "user"), "message": {"content": [block]}, "cwd": str(folder)}
    return json.dumps(when | data, ensure_ascii=False).encode() + b"\n"


def new_session(home: Path, host: str, folder: Path, number: int) -> Path:
    day = f"2026/{number % 12 + 1:02}/{number % 25 + 1:02}"
    path = home / f".codex/sessions/{day}/rollout-2026-03-14T12-00-00-{number}.jsonl"
    if host != "codex":
        path = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(folder)) / f"{number}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"type": "session_meta", "payload": {"cwd": str(folder)}}) + "\n")
    return path


def generate(home: Path, project: Path, size: int, share: float) -> Iterator[int]:
    """Write the sessions, and give the bytes of dialogue in each exchange."""
    chooser = random.Random(1)
    english, chinese = sentences(chooser, chinese=False), sentences(chooser, chinese=True)
    for number in range(OTHER_SESSIONS):
        new_session(home, "codex", home / f"other{number % 200}", 100_000 + number)
    for number in range(max(1, size // SESSION_BYTES)):
        host = ("claude-code", "codex")[number % 2]
        with new_session(home, host, project, number).open("ab") as file:
            while file.tell() < SESSION_BYTES:
                pool = chooser.choice((english, english, chinese))
                prompt, reply = ("".join(chooser.choices(pool, k=count)) for count in (2, 18))
                spoken = len((prompt + reply).encode())
                output = "".join(chooser.choices(english, k=int(spoken * (1 / share - 1) / 100)))
                for role, text in (("user", prompt), ("tool", output), ("assistant", reply)):
                    file.write(row(host, project, role, text))
                yield spoken


def run(project: Path, *arguments: str, kill_after: float = 0) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the peak in MB."""
    started = time.perf_counter()
    process = subprocess.Popen([WHYSO, *arguments], cwd=project, stdout=subprocess.DEVNULL)
    if kill_after:
        time.sleep(kill_after)
        os.kill(process.pid, signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    assert kill_after or not status
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak


def report(label: str, project: Path, *arguments: str, times: int = 9) -> None:
    wall, cpu, peak = map(
        statistics.median, zip(*(run(project, *arguments) for _ in range(times)), strict=True)
    )
    print(f"{label}: {wall * 1000:,.0f} ms ({cpu * 1000:,.0f} ms CPU), {peak:.0f} MB", flush=True)


def measure(home: Path, size: int, share: float) -> None:
    project, empty = home / "project", home / "empty"
    for folder in (project, empty):
        subprocess.run(["git", "init", "-q", folder], check=True)
    run(project, "note", "Cache TTL", "--conclusion", "Dashboard results are cached for five minutes.")
    reviewed, raw = ("recall", "dashboard cache"), ("recall", "--raw", "eta tain 一丆 shore")
    report("reviewed recall, no transcripts", project, *reviewed)
    # A child inherits its parent's peak memory, so the generator gets a process of its own.
    made = [
        sys.executable,
        __file__,
        "--into",
        home,
        "--megabytes",
        str(size // 10**6),
        "--dialogue",
        str(share),
    ]
    spoken = int(subprocess.check_output(made)) / 1e6
    report("reviewed recall, with transcripts", project, *reviewed)
    report("current session, before any index", project, "recall", "what were we just doing?", times=3)
    runs = [run(project, *raw, kill_after=spoken / 20), run(project, *raw)]
    wall, cpu, peak = (
        sum(each[0] for each in runs),
        sum(each[1] for each in runs),
        max(each[2] for each in runs),
    )
    print(f"first index, killed once: {spoken:.0f} MB said, {wall:.0f} s ({cpu:.0f} s CPU), {peak:.0f} MB")
    print(f"  {spoken / wall:.1f} MB/s ({spoken / cpu:.1f} by CPU time)")
    print(f"  on disk: {sum(path.stat().st_size for path in (home / '.cache').rglob('*')) / 1e6:.0f} MB")
    report("warm raw recall", project, *raw)
    with next((home / ".claude").rglob("*.jsonl")).open("ab") as file:
        file.write(row("claude-code", project, "user", "One more prompt"))
    report("raw recall after one more prompt", project, *raw, times=1)
    report(f"raw recall among {OTHER_SESSIONS:,} other projects' sessions only", empty, *raw)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--dialogue", type=float, default=0.3, help="the share that is not tool output")
    parser.add_argument("--backfill", action="store_true", help="time that too")
    parser.add_argument("--into", type=Path, help="only generate, in this home folder")
    options = parser.parse_args()
    size = options.megabytes * 10**6
    if options.into:
        print(sum(generate(options.into, options.into / "project", size, options.dialogue)))
        return
    with tempfile.TemporaryDirectory() as home:
        path = os.environ["PATH"]
        os.environ.clear()
        os.environ.update(HOME=home, PATH=path)
        measure(Path(home).resolve(), size, options.dialogue)
        if options.backfill:
            report("backfill", Path(home, "project"), "backfill", "--dry-run", times=1)


if __name__ == "__main__":
    main()

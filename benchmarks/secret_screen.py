"""Measure the secret screen: what it catches, what it refuses wrongly, and how long it takes.

    python benchmarks/secret_screen.py CORPUS

CORPUS holds one project in each `<group>/<name>/` folder. They are read from scratch copies.
"""

import argparse
import os
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import whyso
from whyso.base import secrets

GENERATOR = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "support" / "secret_samples.py"))
MB = 1024 * 1024
DENSE_PROSE = (
    "The token is short-lived, so we rotate the signing key every 24 hours and keep the cache key stable. "
    "密钥保存在环境变量里，令牌过期后重新获取，缓存 TTL 为 300 秒。We chose Postgres over Redis because the "
    "dashboard is read-only and five stale minutes harm no one; see src/cache.py.\n"
)
HOSTILE_UNITS = ("a", "password=", "password=a1 ", "-----BEGIN", "sk-", "eyJ-", "://a:", "密码", "secret_")
# The other modules of a write have loaded `re`, `typing` and the errors by then.
FIRST_SCREENING = """
import re, sys, time, typing, whyso.base.errors
started = time.process_time()
from whyso.base import secrets
secrets.find(sys.argv[1])
print(time.process_time() - started)
"""


def report_catches() -> None:
    samples = GENERATOR["samples"](seed=2027, rounds=100)
    caught = sum(
        any(sample.secret in sample.text[start:end] for start, end, _ in secrets.find(sample.text))
        for sample in samples
    )
    print(f"caught whole: {caught} of {len(samples)}, in {len({sample.kind for sample in samples})} kinds")


def corpus_entries(corpus: Path) -> list[str]:
    texts = []
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOME"] = os.environ["XDG_CACHE_HOME"] = scratch
        for number, source in enumerate(sorted(path for path in corpus.glob("*/*") if path.is_dir())):
            copy = shutil.copytree(source, Path(scratch, str(number)), copy_function=shutil.copyfile)
            texts += [entry.text for entry in whyso.Project(copy).list(n=0)]
    return texts


def masking_milliseconds(unit: str, size: int) -> float:
    text = unit * max(1, round(size / len(unit.encode())))
    started = time.process_time()
    secrets.mask(text)
    return (time.process_time() - started) * 1000


def first_screening_milliseconds(text: str) -> float:
    return 1000 * float(subprocess.check_output([sys.executable, "-c", FIRST_SCREENING, text]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    report_catches()

    # Entries arrive masked, so a marker shows one that a write would have refused.
    entries = corpus_entries(corpus)
    print(f"entries refused: {sum('[redacted:' in text for text in entries)} of {len(entries)}")
    prose = "\n".join(path.read_text(errors="replace") for path in sorted(corpus.rglob("*.md")))
    print(f"findings in the corpus's files: {len(secrets.find(prose))}")

    ordinary = [text for text in entries if 700 <= len(text.encode()) <= 1500][:100]
    times = sorted(map(first_screening_milliseconds, ordinary))
    median, ninth_tenth = statistics.median(times), times[len(times) * 9 // 10]
    print(f"import and screen 1 KB: median {median:.1f} ms, 90% {ninth_tenth:.1f}, slowest {times[-1]:.1f}")
    for name, unit in (("the corpus", prose), ("prose about keys", DENSE_PROSE)):
        median = statistics.median(masking_milliseconds(unit, 10 * MB) for _ in range(5))
        print(f"mask 10 MB of {name}: {median:.0f} ms")
    for unit in HOSTILE_UNITS:
        once, twice = (masking_milliseconds(unit, size) for size in (MB // 2, MB))
        print(f"mask a line of {unit!r}: 0.5 MB {once:.0f} ms, 1 MB {twice:.0f} ms")


if __name__ == "__main__":
    main()

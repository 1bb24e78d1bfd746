"""Both benchmarks in one run: speed beside qmd, and quality beside SQLite FTS5 and memsearch."""

import argparse
from pathlib import Path

import quality
import speed

parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to speed.py.")
parser.add_argument("data", type=Path, help="a folder with corpus/ and recall/")
parser.add_argument("--semantic", metavar="MODEL", help="also score the extra, with this model")
parser.add_argument("--memsearch", metavar="PYTHON", help="the Python of a memsearch install")
options, for_speed = parser.parse_known_args()
speed.main([str(options.data), *for_speed])
peers = [f"--{name}={value}" for name in ("semantic", "memsearch") if (value := getattr(options, name))]
quality.main([str(options.data / "recall"), *peers])

"""The files and folders that an entry names."""

import re

from whyso.base.entries import Entry

_PATH = r"(?<![\w.@+/:-])[\w.@+/-]{3,300}(?![\w.@+/-])"


def paths_named(entry: Entry) -> set[str]:
    """Lower case, as written. Any word of `Ref` counts; in prose, a word needs a slash or a file's ending.

    A commit that is cited is given as its first seven digits.
    """
    likely = [word for word in entry.text.split() if ("/" in word or "." in word[:-1]) and "://" not in word]
    words = [word.rstrip("./") for word in re.findall(_PATH, " ".join(likely), re.ASCII)] if likely else []
    named = {word for word in words if "/" in word or ("." in word and word.rpartition(".")[2][:1].isalpha())}
    if "Ref" in entry.fields:
        named.update(re.split(r"[\s,;，；、`()\[\]:#]+", entry.fields["Ref"].replace("\\", "/")))
    if cited := " ".join(entry.fields[name] for name in ("Ref", "Evidence") if name in entry.fields):
        named.update(re.findall(r"(?<![\da-zA-Z])([\da-f]{7})[\da-f]{0,33}(?![\da-zA-Z])", cited))
    return {name.lower().removeprefix("./").strip("/") for name in named if len(name) > 2}


def spellings_of(path: str) -> tuple[list[str], list[str]]:
    """How an entry may name a file: its path or the end of it, and the folders above it."""
    parts = path.lower().split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))], [
        "/".join(parts[:at]) for at in range(1, len(parts))
    ]

"""The files and folders that an entry names."""

import re

from whyso.base.entries import Entry

# From the dot of a file's ending or a slash, to the end of the name. A leading literal makes a search quick.
_ENDING = re.compile(r"\.[A-Za-z][\w.@+/-]{0,300}", re.ASCII)
_AFTER_A_SLASH = re.compile(r"/[\w.@+/-]{1,300}", re.ASCII)
_IN_NAMES = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@+/-"
_REF_WORD = re.compile(r"[^\s,;，；、`:#]+")
_COMMIT = re.compile(r"(?<![\da-zA-Z])([\da-f]{7})[\da-f]{0,33}(?![\da-zA-Z])")


def paths_named(entry: Entry) -> set[str]:
    """Lower case, as written. Any word of `Ref` counts; in prose, a word needs a slash or a file's ending.

    A commit that is cited is given as its first seven digits.
    """
    text, fields, named = entry.text, entry.fields, []
    text = text.replace("\\_", "_") if "_" in text else text
    for found in (*_ENDING.finditer(text), *_AFTER_A_SLASH.finditer(text)):
        start = found.start()
        before = text[start - 200 if start > 200 else 0 : start]
        lead = before.rstrip(_IN_NAMES)
        word = before[len(lead) :] + found[0]
        if word[:2] != "//" and lead[-1:] not in ("]", ")"):  # the tail of a URL, or of a longer name
            named.append(word.rstrip("./"))
    if ref := fields.get("Ref"):
        # Brackets may be part of a path, as in `app/[id]/page.tsx`.
        for word in _REF_WORD.findall(ref.replace("](", " ").replace("\\", "/")):
            named += [word, word.strip("()[]")]
        named += _COMMIT.findall(ref)
        if " " in ref:
            named += [each.strip("` ").partition(":")[0] for each in ref.split(",") if " " in each.strip()]
    if "Evidence" in fields:
        named += _COMMIT.findall(fields["Evidence"])
    return {name.lower().removeprefix("./").strip("/") for name in named if len(name) > 2}


def spellings_of(path: str) -> tuple[list[str], list[str]]:
    """How an entry may name a file: its path or the end of it, and the folders above it."""
    parts = path.lower().split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))], [
        "/".join(parts[:at]) for at in range(1, len(parts))
    ]

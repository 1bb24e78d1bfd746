"""Telling a file's code from its comments and prose, to see what a change brings in."""

import os
import re
from collections import Counter

# Each may run to the end of its line or of the text, so that an unclosed one is not searched for again.
_DOUBLE_QUOTED = r'"(?:[^"\\\n]|\\.)*+"?'
_SINGLE_QUOTED = r"(?<![<&\\])(?<!\w{3})'(?:[^'\\\n]|\\.)*+'"  # neither a Rust lifetime nor an apostrophe
_TEMPLATE = r"`[^`]*+`"
_LONG_STRING = r'"""[\s\S]*?(?:"""|\Z)' r"|'''[\s\S]*?(?:'''|\Z)"
_HASH = r"(?<!\S)#(?!\[[\w\\]).*"
_SLASHES = r"(?<![:\\])//.*"
_BLOCK = r"/\*[\s\S]*?(?:\*/|\Z)"
_MARKUP = r"<!--[\s\S]*?(?:-->|\Z)"
_DOCSTRING = rf"(?<![(,=\\]\n)^[ \t]*+r?(?:{_LONG_STRING})"

# Endings, and the comments of those files. Any other file is taken to use `#`, as scripts and settings do.
_COMMENTS = (
    (
        "c h cc cpp cxx hpp m mm cs java kt kts scala groovy gradle go mod rs swift dart js jsx mjs cjs ts"
        " tsx mts cts json jsonc json5 css scss sass less proto sol zig fs glsl gdshader prisma",
        f"{_SLASHES}|{_BLOCK}",
    ),
    ("php tf hcl nix", f"{_SLASHES}|{_BLOCK}|{_HASH}"),
    ("py pyi gd", f"{_DOCSTRING}|#.*"),
    ("rb", rf"^=begin[\s\S]*?(?:^=end|\Z)|{_HASH}"),
    ("ex exs", rf"@\w*doc\s+(?:{_LONG_STRING})|{_HASH}"),
    ("ps1 psm1", rf"<#[\s\S]*?(?:#>|\Z)|{_HASH}"),
    ("sql lua hs elm", rf"--\[\[[\s\S]*?(?:\]\]|\Z)|\{{-[\s\S]*?(?:-\}}|\Z)|--.*|{_BLOCK}"),
    ("ini cfg tscn tres godot clj cljs el lisp scm asm", rf"(?<!\S);.*|{_HASH}"),
    ("erl", "%.*"),
    ("xml csproj props plist svg", _MARKUP),
    (
        "html htm vue svelte astro twig j2 jinja erb",
        rf"{_MARKUP}|{_SLASHES}|{_BLOCK}|\{{# [\s\S]*?(?:#\}}|\Z)",
    ),
)
_PROSE = (
    r"\.(?:md|mdx|mdc|markdown|rst|adoc|txt|tex|org|po|pot|csv|log)$"
    r"|^(?:readme|licen[cs]e|changelog|notice|authors)$"
)
_IDENTIFIER_LENGTHS = range(5, 80)
_MANIFEST_IN_TEXT = r"requirements|constraints|cmakelists|conanfile"
# Words that are there for a person to read: a message, a description, a page's text.
_SENTENCE = (
    r"""(?:["'`>]|\b(?:description|summary|name|title):)[^"'`<>\n]{0,200}?"""
    r"""(?:(?:\b[A-Za-z][a-z]*[,.:;]? ){3}[A-Za-z]|[一-鿿]{2})[^"'`<>\n]*"""
)


def is_prose(path: str) -> bool:
    is_manifest = path.endswith(".txt") and re.search(_MANIFEST_IN_TEXT, path.lower())
    return bool(re.search(_PROSE, os.path.basename(path).lower())) and not is_manifest


def source_text(data: bytes) -> str:
    """A source file as editors save it, with plain newlines; empty if it is binary."""
    text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")
    return "" if "\0" in text else text.replace("\r\n", "\n").replace("\r", "\n")


def code_in(path: str, text: str) -> str:
    """The text without comments and docstrings, line for line."""
    if is_prose(path):
        return ""
    ending = path.rpartition(".")[2].lower()
    comment = next((pattern for endings, pattern in _COMMENTS if ending in endings.split()), _HASH)
    # Strings are matched too, so that a comment sign inside one is passed over.
    strings = [_LONG_STRING, _DOUBLE_QUOTED, _SINGLE_QUOTED, *([_TEMPLATE] if _SLASHES in comment else [])]
    pattern = re.compile("|".join([f"({comment})", *strings]), re.MULTILINE)
    return pattern.sub(lambda found: "\n" * found[1].count("\n") if found[1] else found[0], text)


def without_sentences(code: str) -> str:
    return re.sub(_SENTENCE, " ", code)


def added_lines(old: str, new: str) -> dict[int, str]:
    """By number, the lines of `new` that `old` lacks. One that was only moved is not among them."""
    unused = Counter(line.strip() for line in old.split("\n"))
    added = {}
    for number, line in enumerate(new.split("\n"), 1):
        unused[text := line.strip()] -= 1
        if text and unused[text] < 0:
            added[number] = text
    return added


def new_uses(name: str, old: str, new: str) -> list[int]:
    """The added lines of code that use a literal name; none if the code uses it no more often than it did."""
    if name not in new:
        return []
    start, end = (r"\b" if re.match(r"\w", letter, re.ASCII) else "" for letter in (name[0], name[-1]))
    whole = re.compile(start + re.escape(name) + end, re.ASCII)
    if len(whole.findall(new)) <= len(whole.findall(old)):
        return []
    return [number for number, line in added_lines(old, new).items() if whole.search(line)]


def identifiers(code: str) -> set[str]:
    """The names that could be no ordinary word, such as `Time.get_ticks`, `macos-13` or `keyStore`."""
    words = set(re.findall(r"\w+(?:[./-]\w+)*+", code, re.ASCII))
    is_compound = re.compile(r"[A-Za-z][._/-][A-Za-z\d]|[a-z][A-Z]|[A-Za-z]\d").search
    return {word for word in words if len(word) in _IDENTIFIER_LENGTHS and is_compound(word)}


def quoted_identifiers(markdown: str) -> set[str]:
    """Those in code spans, each with a backtick in front to tell it from the name of a file."""
    spans = re.findall(r"`(?<!``)([^`\n]++)`", markdown) if "`" in markdown else ()
    return {f"`{name}" for name in identifiers(" ".join(spans))} if spans else set()

"""The files that a shell command plainly writes or removes. It is a guard rail; `check` is the gate."""

import glob
import os
import re
import shlex
from itertools import pairwise

_POWERSHELL_DESTROYERS = {"del", "remove-item", "set-content", "clear-content"}
_DESTROY_ALL = {"rm", "unlink", "truncate", "shred", "mv", *_POWERSHELL_DESTROYERS}
_DESTROY_UNLESS_APPENDING = {"tee", "out-file"}
_EDIT_IN_PLACE = {"sed", "gsed", "perl", "ruby"}
_BEFORE_A_COMMAND = r"sudo|env|command|git|then|do|time|\w+=.*"
_HERE_DOCUMENT = r"(?ms)<<-?\s*['\"]?(\w+)['\"]?([^\n]*)\n.*?(?:^\s*\1$|\Z)"
# The lexer would take these for the operator itself, and for an open quote.
_QUOTED_OPERATOR_OR_COMMENT = r"""(?m)(?<= )(['"])[<>|;&]+\1|^[ \t]*#.*"""
_LONGEST = 200_000


def overwritten(command: str, folder: str) -> list[str]:
    """Absolute paths, with the Markdown files in any folder among them."""
    paths = _named(command, folder, appends_too=False)
    return paths + [path for each in paths for path in _markdown_below(each)]


def written(command: str, folder: str) -> list[str]:
    """After the command has run: the files that it wrote or appended to."""
    return list(filter(os.path.isfile, _named(command, folder, appends_too=True)))


def _named(command: str, folder: str, *, appends_too: bool) -> list[str]:
    names: list[str] = []
    for words in _simple_commands(command):
        if words[0] == "cd" and len(words) == 2:
            folder = os.path.join(folder, words[1])
        appended = [target for word, target in pairwise(words) if word == ">>" and appends_too]
        names += [os.path.join(glob.escape(folder), name) for name in _targets(words) + appended]
    return [path for name in names[:100] for path in glob.glob(name)]


def _markdown_below(folder: str) -> list[str]:
    patterns = ("*.md", "*/*.md", "clients/*/*/*.md")
    return [path for pattern in patterns for path in glob.glob(os.path.join(glob.escape(folder), pattern))]


def _simple_commands(command: str) -> list[list[str]]:
    script = re.sub(_QUOTED_OPERATOR_OR_COMMENT, "''", re.sub(_HERE_DOCUMENT, r"\2", command[:_LONGEST]))
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    commands: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip("();|&\n"):
                commands.append([])
            elif commands[-1] or not re.fullmatch(_BEFORE_A_COMMAND, word):
                commands[-1].append(word)
    except ValueError:  # a quote that never closes; the shell will refuse it too
        return []
    return [words for words in commands if words]


def _targets(words: list[str]) -> list[str]:
    redirected = [target for word, target in pairwise(words) if word in (">", ">|", "&>")]
    name, rest = os.path.basename(words[0]).lower(), words[1:]
    flags = [word.lower() for word in rest if word.startswith("-")]
    operands = [
        word
        for before, word in pairwise(words)
        if word[:1] not in "-<>" and not before.startswith(("<", ">"))
    ]
    is_in_place = any(re.match(r"-[a-z0]{0,4}i|--in-place", flag) for flag in flags)
    is_appending = not {"-a", "--append", "-append"}.isdisjoint(flags)
    if "--cached" in flags or any(word.startswith("$a") for word in operands[:1]):
        return redirected  # git's index alone, or sed's append
    if name in ("cp", "mv") and operands and not operands[-1].lower().endswith(".md"):
        # Into a folder, whose other files are safe.
        return redirected + operands[:-1] if name == "mv" else redirected
    if name == "cp":
        return redirected + operands[-1:]
    if (
        name in _DESTROY_ALL
        or (name in _EDIT_IN_PLACE and is_in_place)
        or (name in _DESTROY_UNLESS_APPENDING and not is_appending)
    ):
        return redirected + operands
    return redirected

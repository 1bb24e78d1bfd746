"""The files that a shell command plainly reads, writes or removes."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise

from whyso.base import layout
from whyso.hosts.common.events import Edit
from whyso.operations.shell.script import REMOTE, Command, commands

# Given a folder, the files below it that are worth protecting.
Protected = Callable[[str], list[str]]

_REMOVERS = {"rm", "unlink", "shred", "del", "remove-item"}
_OVERWRITERS = {"truncate", "set-content", "clear-content"}
_OVERWRITERS_UNLESS_APPENDING = {"tee", "sponge", "out-file"}
_COPIERS = {"cp", "mv", "install", "rsync", "ln", "copy-item", "move-item"}
_IN_PLACE_EDITORS = {"sed", "gsed", "perl", "ruby"}
_REVERTERS = {"checkout", "restore", "reset", "clean"}  # of git
_DESTROYERS = {"dd", "find"}.union(
    _REMOVERS, _OVERWRITERS, _OVERWRITERS_UNLESS_APPENDING, _COPIERS, _IN_PLACE_EDITORS, _REVERTERS
)
_OVERWRITING = (">", ">|", "&>")
_READERS = {"cat", "head", "tail", "sed", "nl", "less", "bat", "get-content"}
_PACKAGE_MANAGERS = {
    *("npm", "pnpm", "yarn", "bun", "pip", "pip3", "uv", "poetry", "pdm", "conda", "cargo", "go", "composer"),
    *("bundle", "dotnet"),
}
_INSTALLING = {"add", "install", "i", "require", "get"}
# The options of `find` that leave it clear which files it takes.
_PLAIN_FIND = "-name -iname -type -mtime -print -print0 -delete -exec -f -rf -i"
_MOST_PATHS = 1_000


def may_destroy(script: str, folder: str) -> bool:
    """A cheap test, by the programs and redirections alone."""
    return any(
        (command.of_git() if command.program == "git" else command).program in _DESTROYERS
        or any(operator in _OVERWRITING and target != os.devnull for operator, target in command.redirections)
        for command in _local(script, folder)
    )


def destroyed(script: str, folder: str, protected: Protected) -> Iterator[Edit]:
    """What the script would remove or overwrite, by absolute path."""
    for command in _local(script, folder):
        if command.program == "git":
            yield from _reverted(command.of_git(), protected)
            yield from (Edit(path, deletes=True) for path in _overwritten(command.of_git(), protected))
        yield from (Edit(path, deletes=True) for path in _overwritten(command, protected))


def written(script: str, folder: str) -> list[str]:
    """After the script has run: the files that it wrote or appended to."""
    paths = (
        path
        for command in _local(script, folder)
        for path in [*_overwritten(command, lambda _: []), *_redirected(command, ">>", "&>>")]
    )
    return list(filter(os.path.isfile, islice(paths, _MOST_PATHS)))


def read(script: str, folder: str) -> list[str]:
    """The files that the script shows to the agent."""
    readers = (command for command in _local(script, folder) if command.program in _READERS)
    paths = (command.path(word) for command in readers for word in command.operands)
    return list(filter(os.path.isfile, islice(paths, _MOST_PATHS)))


def added(script: str, folder: str) -> Iterator[Edit]:
    """The text that the script itself gives for a file, and the packages that it adds, with no path."""
    for command in _local(script, folder):
        operands = command.operands
        if command.program in _PACKAGE_MANAGERS and not _INSTALLING.isdisjoint(operands[:2]):
            yield Edit("", swaps=[("", " ".join(operands[1:]))])
        elif command.program in ("cat", "tee", "echo", "printf"):
            text = command.input or (" ".join(operands) if command.program in ("echo", "printf") else "")
            teed = map(command.path, operands if command.program == "tee" else ())
            if text:
                yield from (Edit(path, text) for path in [*_redirected(command, *_OVERWRITING), *teed])
                yield from (Edit(path, swaps=[("", text)]) for path in _redirected(command, ">>"))


def _local(script: str, folder: str) -> list[Command]:
    return [command for command in commands(script, folder) if command.folder != REMOTE]


def _overwritten(command: Command, protected: Protected) -> list[str]:
    paths = _redirected(command, *_OVERWRITING)
    if command.program in _COPIERS:
        return paths + _copied_over(command, protected)
    if command.program == "dd":
        return paths + [command.path(word[3:]) for word in command.words if word.startswith("of=")]
    if command.program == "find":
        executed = command.words[command.words.index("-exec") + 1 :] if "-exec" in command.words else []
        harms = "-delete" in command.words or _harms_operands(command.running(executed, command.folder))
        return paths + _found(command, protected) if harms else paths
    if not _harms_operands(command):
        return paths
    named = _expanded(command, command.operands)
    if "xargs" in command.prefix and (lister := command.upstream):
        if lister.program == "find":
            named += _found(lister, protected)
        elif lister.program in ("ls", "echo"):
            named += _expanded(lister, lister.operands)
    is_recursive = command.program in _REMOVERS and command.has_option("rR", "--recursive", "-recurse")
    return paths + (_with_contents(named, protected) if is_recursive else named)


def _harms_operands(command: Command) -> bool:
    program = command.program
    if program in _IN_PLACE_EDITORS:
        is_in_place = any(re.match(r"-[\dlanpswErz]*i|--in-place", option) for option in command.options)
        return is_in_place and not any(word.startswith("$a") for word in command.operands[:1])  # sed's append
    if program in _OVERWRITERS_UNLESS_APPENDING:
        return not command.has_option("a", "--append", "-append")
    is_rehearsal = "git" in command.prefix and command.has_option("n", "--dry-run", "--cached")
    return (program in _REMOVERS or program in _OVERWRITERS) and not is_rehearsal


def _copied_over(command: Command, protected: Protected) -> list[str]:
    operands = command.operands
    into = next((word for option, word in pairwise(command.words) if option == "-t"), "")
    if len(operands) < 2 or command.has_option("n", "--no-clobber", "--dry-run", "--ignore-existing"):
        return []
    target = command.path(into or operands[-1])
    sources = [word for word in operands if word != into] if into else operands[:-1]
    paths = []
    for word in sources:
        is_contents = word.endswith("/.") or (command.program == "rsync" and word.endswith("/"))
        for source in _expanded(command, [word]):
            is_into = os.path.isdir(target) and not is_contents
            copy = os.path.join(target, os.path.basename(source)) if is_into else target
            if copy != source:
                paths += [
                    copy,
                    *(path for path in protected(copy) if os.path.exists(source + path[len(copy) :])),
                ]
                paths += _with_contents([source], protected) if command.program in ("mv", "move-item") else []
    return paths


def _found(find: Command, protected: Protected) -> list[str]:
    from fnmatch import fnmatch

    if not set(find.options) <= set(_PLAIN_FIND.split()) or ("-type", "d") in pairwise(find.words):
        return []
    patterns = [word for option, word in pairwise(find.words) if option.endswith("name")] or ["*"]
    starts = find.words[1 : find.words.index(find.options[0])] if find.options else find.operands
    paths = _with_contents(_expanded(find, starts or ["."]), protected)
    return [path for path in paths if any(fnmatch(os.path.basename(path), pattern) for pattern in patterns)]


def _reverted(command: Command, protected: Protected) -> Iterator[Edit]:
    """What a git subcommand would put back to an earlier text, or clean away."""
    if command.program not in _REVERTERS or not os.path.isdir(command.folder):
        return
    from whyso.base import git

    root, _, git_dir = layout.locate(command.folder)
    revision, words = _git_source(command, root)
    named = _expanded(command, words)
    paths = [path for path in protected(root) if any(layout.is_within(each, path) for each in named)]
    if not (git_dir and paths) or (revision and not git.commit_of(root, revision)):
        return
    names = [os.path.relpath(path, root).replace(os.sep, "/") for path in paths]
    if command.program == "clean":
        untracked = git.paths(root, "ls-files", "--others", "--exclude-standard", "--", *names)
        yield from (Edit(os.path.join(root, name), deletes=True) for name in untracked)
    else:
        changed = git.paths(root, "diff", "--name-only", *([revision] if revision else []), "--", *names)
        texts = git.contents(root, [f"{revision}:{name}" for name in changed])
        for name, text in zip(changed, texts, strict=True):
            yield Edit(os.path.join(root, name), text.decode(errors="replace"))


def _git_source(command: Command, root: str) -> tuple[str, list[str]]:
    """The revision that a subcommand takes files from (empty for git's index), and which files."""
    verb, words = command.program, command.operands
    if verb == "reset":
        return "HEAD", [root] if "--hard" in command.options else []
    if verb == "clean":
        removes = command.has_option("f", "--force") and not command.has_option("nX")
        return "", (words or ["."]) if removes else []
    if verb == "checkout":
        starts_with_path = not words or any(map(os.path.lexists, _expanded(command, words[:1])))
        return ("", words) if starts_with_path else (words[0], [] if command.has_option("bB") else words[1:])
    is_staged = command.has_option("S", "--staged")
    given = [part for word in command.words for part in word.split("=", 1)]
    source = next((word for option, word in pairwise(given) if option in ("-s", "--source")), "")
    spares_files = is_staged and not command.has_option("W", "--worktree")
    return source or ("HEAD" if is_staged else ""), [] if spares_files else words


def _redirected(command: Command, *operators: str) -> list[str]:
    targets = [target for operator, target in command.redirections if operator in operators]
    return _expanded(command, targets)


def _with_contents(paths: list[str], protected: Protected) -> list[str]:
    return paths + [path for each in paths for path in protected(each)]


def _expanded(command: Command, words: list[str]) -> list[str]:
    """Absolute paths, after one pair of braces and the wildcards."""
    paths = []
    for word in words[:_MOST_PATHS]:
        before, _, rest = word.partition("{")
        choices, closing, after = rest.partition("}")
        names = [before + each + after for each in choices.split(",")[:100] if each] if closing else [word]
        for name in filter(None, names):
            if os.path.lexists(command.path(name)) or not set(name) & set("*?["):
                paths.append(command.path(name))
            else:
                from glob import iglob

                paths += map(command.path, islice(iglob(name, root_dir=command.folder), _MOST_PATHS))
    return paths

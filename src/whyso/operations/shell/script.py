"""Reading a shell script into its simple commands, in one pass.

It follows quotes, comments, here-documents, subshells, variables and changes of folder. It is no shell: a
branch counts as taken, and text that a shell would refuse is read as far as it makes sense.
"""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from whyso.base import layout

REMOTE = ""  # the folder of a command that runs on another machine or in a container

_OPERATOR = re.compile(
    r"(?:[ \t\r]+|\\\r?\n|#.*)*+(\d?(?:<<[<-]?|>>|[<>](?!\()[&|]?)|&>>?|&&|\|[|&]?|[;&\n()])?"
)
_EXPANSION = r"\\.|\$\(\([^()]{0,200}\)\)|\$\(|`[^`]*`?|\$\{[^{}]{0,200}\}|\$\w*"
_PIECE = re.compile(
    rf"""[^ \t\r\n;&|()<>"'`$\\]+|\$'(?:[^'\\]|\\.)*+'?|'[^']*'?|"|[<>]\(|{_EXPANSION}""", re.DOTALL
)
_QUOTED_PIECE = r'(?s)[^"`$\\]+|"|' + _EXPANSION
_MOST_STEPS = 200_000
_DEEPEST = 20
_LONGEST_VALUE = 2_000

_KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "while", "until", "do", "export", "local"}
# Programs that run the rest of the line, and those of their options that take a value.
_WRAPPERS = {
    *("sudo", "doas", "env", "command", "builtin", "exec", "time", "timeout", "nohup", "nice", "xargs"),
    *("npx", "bunx", "uvx", "uv run", "poetry run", "pipx run", "bundle exec", "pnpm exec", "pnpm dlx"),
}
_WRAPPER_OPTIONS = {"-u", "-g", "-I", "--with", "--from"}
_SHELLS = {"sh", "bash", "zsh", "dash", "pwsh", "powershell", "eval", "ssh"}


class Command:
    """One program with its arguments, unquoted. Wrappers such as `sudo` are left out."""

    def __init__(self, folder: str, upstream: "Command | None" = None) -> None:
        self.words: list[str] = []
        self.prefix: list[str] = []  # the assignments and wrappers before the program
        self.redirections: list[tuple[str, str]] = []  # operator and target
        self.input = ""  # a here-document or here-string
        self.upstream = upstream  # the command that is piped into this one
        self.folder = folder
        self.texts: list[str] = []  # as it was typed, and so the commands that run it

    @property
    def program(self) -> str:
        return os.path.basename(self.words[0]).lower().removesuffix(".exe") if self.words else ""

    @property
    def options(self) -> list[str]:
        return [word for word in self.words[1:] if word.startswith("-")]

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def has_option(self, letters: str, *names: str) -> bool:
        """Whether any of these short options is given, alone or in a cluster, or any of these long ones."""
        return any(
            option.lower().partition("=")[0] in names or (option[1:].isalpha() and set(option) & set(letters))
            for option in self.options
        )

    def path(self, word: str) -> str:
        return os.path.normpath(os.path.join(self.folder, word))

    def of_git(self) -> "Command":
        """Git's subcommand, as if it were the program."""
        at, folder = 1, self.folder
        while at < len(self.words) - 1 and self.words[at].startswith("-"):
            if self.words[at] == "-C":
                folder = os.path.normpath(os.path.join(folder, self.words[at + 1]))
            at += 2 if self.words[at] in ("-C", "-c") else 1
        return self.running(self.words[at:], folder)

    def running(self, words: list[str], folder: str) -> "Command":
        """The command that this one starts, with the same input."""
        inner = Command(folder, self.upstream)
        inner.prefix, inner.words = _unwrapped(words)
        inner.prefix += self.prefix + self.words[: len(self.words) - len(words)]
        inner.input, inner.texts = self.input, self.texts
        return inner


@lru_cache(maxsize=1)  # several guards look at one command
def commands(script: str, folder: str) -> list[Command]:
    """Each once, with those that `bash -c`, `ssh`, `docker exec` and the like would run."""
    found = {
        (each.folder, each.input, *each.texts, *each.words, *each.redirections, each.upstream): each
        for each in _read(script, folder, 0)
    }
    return list(found.values())


def _read(script: str, folder: str, depth: int) -> Iterator[Command]:
    reader = _Reader(script, folder)
    reader.read(depth)
    for command in reader.commands:
        yield from _with_inner(command, depth)


def _with_inner(command: Command, depth: int) -> Iterator[Command]:
    yield command
    words = command.words
    if depth >= _DEEPEST // 4:
        return
    if command.program in _SHELLS:
        for inner in _read(
            _inner_script(command), REMOTE if command.program == "ssh" else command.folder, depth + 1
        ):
            inner.prefix += command.prefix + (words[:4] if command.program == "ssh" else [])
            inner.texts = inner.texts + command.texts
            yield inner
    elif command.program in ("docker", "podman", "docker-compose", "kubectl", "oc") and "exec" in words[:8]:
        rest = (
            words[words.index("--") + 1 :]
            if "--" in words
            else _after_host(words[words.index("exec") + 1 :], "-u -e -w")
        )
        yield from _with_inner(command.running(rest, REMOTE), depth + 1)


def _inner_script(command: Command) -> str:
    words = command.words
    if command.program == "eval":
        return " ".join(words[1:])
    if command.program == "ssh":
        return " ".join(_after_host(words[1:], "-i -p -o -l -J -F")) or command.input
    flags = (
        at
        for at, word in enumerate(words[:-1])
        if word[:1] == "-" and word.lower().endswith(("c", "command"))
    )
    return next((words[at + 1] for at in flags), command.input)


def _after_host(words: list[str], options_with_values: str) -> list[str]:
    """What follows the options and the name of a machine or container."""
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 2 if words[at] in options_with_values.split() else 1
    return words[at + 1 :]


def _unwrapped(words: list[str]) -> tuple[list[str], list[str]]:
    at = 0
    while at < len(words):
        word = words[at]
        if words[at : at + 2] == ["command", "-v"]:
            break
        if os.path.basename(word).startswith("python") and "-m" in words[at + 1 : at + 3]:
            at = words.index("-m", at) + 1
        elif " ".join(words[at : at + 2]) in _WRAPPERS or (at and word in _WRAPPER_OPTIONS):
            at += 2
        elif (
            word in _WRAPPERS
            or word in _KEYWORDS
            or _is_assignment(word)
            or (at and (word.startswith("-") or word.rstrip("smh").isdigit()))
        ):
            at += 1
        else:
            break
    return words[:at], words[at:]


def _is_assignment(word: str) -> bool:
    return "=" in word and word.partition("=")[0].isidentifier()


class _Reader:
    def __init__(self, text: str, folder: str) -> None:
        self.commands: list[Command] = []
        self._text, self._at, self._steps = text, 0, 0
        self._folder = folder
        self._earlier_folders: list[str] = []
        self._variables = {"HOME": os.path.expanduser("~")}
        self._documents: list[tuple[Command, str]] = []  # here-documents that start on the next line

    def read(self, depth: int, *, is_subshell: bool = False) -> None:
        command, start, end = Command(self._folder), self._at, self._at
        while self._at < len(self._text) and self._steps < _MOST_STEPS:
            operator = self._operator()
            if not operator:
                if (word := self._word(depth)) is not None:
                    command.words.append(word)
                    end = self._at
            elif "<" in operator or ">" in operator:
                self._redirect(command, operator.lstrip("0123456789"), depth)
            else:
                self._finish(command, start, end)
                if operator == ")" and is_subshell:
                    return
                if operator == "(":
                    self._subshell(depth)
                elif operator == "\n":
                    self._read_documents()
                start = self._at
                is_piped = operator in ("|", "|&")
                command = Command(
                    self._folder, command if is_piped else None if command.words else command.upstream
                )
        self._finish(command, start, end)

    def _operator(self) -> str:
        found = _OPERATOR.match(self._text, self._at)
        assert found
        self._at, self._steps = found.end(), self._steps + 1
        return found[1] or ""

    def _word(self, depth: int) -> str | None:
        pieces, is_quoted, start = [], False, self._at
        while self._steps < _MOST_STEPS:
            found = (re.compile(_QUOTED_PIECE) if is_quoted else _PIECE).match(self._text, self._at)
            if not found:
                break
            self._at, self._steps = found.end(), self._steps + 1
            if found[0] == '"':
                is_quoted = not is_quoted
            else:
                pieces.append(self._value(found[0], depth, is_quoted))
        if self._at == start:
            self._at += 1  # a backslash at the very end
            return None
        word = "".join(pieces)
        is_home = self._text[start] == "~" and word[1:2] in ("", "/")
        return self._variables["HOME"] + word[1:] if is_home else word

    def _value(self, piece: str, depth: int, is_quoted: bool) -> str:
        if piece[0] == "\\":
            return "" if piece[1] == "\n" else piece if is_quoted and piece[1] not in '"$`\\' else piece[1]
        if not is_quoted and piece.startswith(("'", "$'")):
            return piece.partition("'")[2].removesuffix("'")
        if piece == "$(" or (not is_quoted and piece in ("<(", ">(")):
            known = len(self.commands)
            self._subshell(depth)
            return _output(self.commands[-1]) if len(self.commands) > known else ""
        if piece[0] == "`":
            inner = _Reader(piece.strip("`"), self._folder)
            inner.read(depth + 1)
            self.commands += inner.commands
            self._steps += inner._steps
            return _output(inner.commands[-1]) if inner.commands else ""
        if piece[0] == "$":
            name = piece.strip("${}").partition(":")[0]
            if name.endswith("_PROJECT_DIR"):  # as hosts name the root
                return self._variables.get(name) or _top(self._folder)
            return self._folder if name == "PWD" else self._variables.get(name, piece)
        return piece

    def _subshell(self, depth: int) -> None:
        if depth < _DEEPEST:
            folder = self._folder
            self.read(depth + 1, is_subshell=True)
            self._folder = folder

    def _redirect(self, command: Command, operator: str, depth: int) -> None:
        while self._text.startswith((" ", "\t"), self._at):
            self._at += 1
        target = self._word(depth) or ""
        if operator == "<<<":
            command.input = target
        elif operator.startswith("<<"):
            self._documents.append((command, target))
        else:
            command.redirections.append((operator, target))

    def _read_documents(self) -> None:
        for command, delimiter in self._documents:
            start = end = self._at
            while self._at < len(self._text):
                end, self._at = self._at, self._text.find("\n", self._at) + 1 or len(self._text)
                if self._text[end : self._at].strip() == delimiter:
                    break
                end = self._at
            command.input = self._text[start:end]
        self._documents = []

    def _finish(self, command: Command, start: int, end: int) -> None:
        command.texts = [self._text[start:end].strip()]
        command.prefix, command.words = _unwrapped(command.words)
        if command.words or command.redirections:
            self.commands.append(command)
        operands = command.operands
        if not command.words:
            for name, _, value in (word.partition("=") for word in command.prefix if _is_assignment(word)):
                self._variables[name] = value[:_LONGEST_VALUE]
        elif command.program == "for" and operands[1:2] == ["in"]:
            self._variables[operands[0]] = f"{{{','.join(operands[2:])},}}"[:_LONGEST_VALUE]
        elif command.program == "popd" or command.words[:2] == ["cd", "-"]:
            self._folder = self._earlier_folders.pop() if self._earlier_folders else self._folder
        elif command.program in ("cd", "pushd", "set-location") and self._folder != REMOTE:
            self._earlier_folders.append(self._folder)
            self._folder = command.path(operands[0] if operands else self._variables["HOME"])[:_LONGEST_VALUE]


def _output(command: Command) -> str:
    """What a substitution gives, where its text tells."""
    if command.program == "pwd":
        return command.folder
    if "--show-toplevel" in command.words:
        return _top(command.folder)
    return command.input or ("/tmp/$mktemp" if command.program == "mktemp" else f"${command.program}")


def _top(folder: str) -> str:
    return next(
        (each for each in layout.ancestors(folder) if os.path.exists(os.path.join(each, ".git"))), folder
    )

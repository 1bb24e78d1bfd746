"""The floor for shell commands: the kinds of action that always go to a person.

A command is judged by its verb and by what it is aimed at, so that most tools need no rule of their own.
"""

import os
import re

from whyso.base import git_state, layout
from whyso.base.errors import WhysoError
from whyso.operations.shell import risk_words as known
from whyso.operations.shell.risk_words import BREAKS_OTHERS, DATA_LOSS, SEND, SPEND
from whyso.operations.shell.script import REMOTE, Command, commands

_LONGEST_LINE = 2_000
_LONGEST_STATEMENTS = 1_000_000
_METHOD = r"(?: -x ?| --request | -?-method[ =]|^\w+ )"


def risk_of(script: str, folder: str, root: str) -> str:
    """The floor risk that a script plainly runs, or ""."""
    return next(filter(None, (risk_of_command(command, root) for command in commands(script, folder))), "")


def only_looks(command: Command) -> bool:
    """Whether it plainly changes nothing that a person could be asked about."""
    if command.program == "git":
        return command.of_git().program in known.LOOKS
    if not command.words:
        return True
    takes_verbs = command.program not in known.LOCAL_TOOLS | known.REMOVERS
    return command.program in known.VIEWERS or _is_rehearsal(command) or (takes_verbs and _looks(command))


def statements(command: Command) -> list[str]:
    """The first few that a database client is given to change something, in lower case."""
    if command.program not in known.DATABASE_CLIENTS:
        return []
    given = ";".join([*command.words[1:], command.input])[:_LONGEST_LINE].lower().split(";")
    return [" ".join(words) for words in map(str.split, given) if words[2:] and words[0] != "select"]


def risk_of_command(command: Command, root: str) -> str:
    program = command.program
    outputs = [target for operator, target in command.redirections if ">" in operator]
    outputs += [word[3:] for word in command.words if program == "dd" and word.startswith("of=")]
    gives_up_lost_entries = program == "whyso" and "--forget" in command.words
    if gives_up_lost_entries or any(output.startswith(known.DISKS) for output in outputs):
        return DATA_LOSS
    if not program or program in known.LOCAL_TOOLS or _is_rehearsal(command):
        return ""
    if program == "git":
        return _git_risk(command.of_git())
    if program in known.REMOVERS:
        return DATA_LOSS if _removes_data(command, root) else ""
    # An argument with spaces is a title or a message, except to a database.
    is_database = program in known.DATABASE_CLIENTS
    arguments = [word for word in command.words[1:] if is_database or " " not in word]
    line = " ".join([program, *arguments])[:_LONGEST_LINE].lower()
    aim = _words(re.sub(known.NO_TARGET, " ", " ".join([*command.prefix, line])))
    is_live = bool(aim & known.LIVE)
    if not is_live and (
        aim & known.SCRATCH or any(sign in line for sign in ("127.0.0.1", "[::1]", ":memory:"))
    ):
        return ""
    if program in known.HTTP_CLIENTS or line.startswith("gh api "):
        return _request_risk(command, line)
    statement_risk = _statement_risk(command, is_live) if is_database else ""
    return statement_risk or _listed_risk(program, line) or _verb_risk(command, line, is_live)


def _is_rehearsal(command: Command) -> bool:
    letters = known.REHEARSAL_LETTERS.get(command.program, "")
    is_real = any(option.endswith(("=false", "=none")) for option in command.options)
    return command.has_option(letters, *known.REHEARSALS) and not is_real


def _looks(command: Command) -> bool:
    # In `aws logs`, the first word names a service.
    verbs = command.operands[1:4] if command.program == "aws" else command.operands[:4]
    return any(word.partition("-")[0] in known.LOOKS for word in verbs)


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z][a-z0-9]*", text.lower()))


def _risk_among(table: dict[str, frozenset[str]], words: set[str]) -> str:
    return next((risk for risk, risky in table.items() if words & risky), "")


def _listed_risk(program: str, line: str) -> str:
    if any(words in line for words in known.RESETS_DATABASE):
        return DATA_LOSS
    rules = (
        risk for risk, tools, pattern in known.RULES if program in tools.split() and re.search(pattern, line)
    )
    return next(rules, "") or _risk_among(known.RISKY_PROGRAMS, {program.partition(".")[0]})


def _verb_risk(command: Command, line: str, is_live: bool) -> str:
    """By the words that say what to do: the program's name, its subcommands and options such as --delete."""
    if _looks(command) or line.startswith(known.LOCAL_SENSES):
        return ""
    program = command.program.removesuffix(".sh")
    is_named_so = program.endswith("ctl") and program not in known.NOT_SERVICE_TOOLS
    is_service = program in known.SERVICE_TOOLS or is_named_so
    # A file or an address is only worked on, unless it is the script that is run.
    names = [word for word in command.operands[:6] if not re.search(r"[ =/]|\.\w+$", word)]
    first, local_verbs = (names[:1], known.OWN_SETTINGS) if is_service else (names[:2], known.OWN_CODE)
    if _words(" ".join(first)) & local_verbs:
        return ""
    if re.sub(r"[\d.]+$", "", program) in known.INTERPRETERS:
        names += map(os.path.basename, command.operands[:1])
    names += {"--delete", "--purge", "--drop"}.intersection(command.options)
    said = _words(re.sub("(?<=[a-z])(?=[A-Z])", " ", " ".join([program, *names])))  # as in RunInstances
    if "local" in said and not is_live:
        return ""
    if is_service and said & known.CREATES:
        if said & known.BILLED or re.search(known.LARGE_MACHINE, line):
            return SPEND
        if said & known.MESSAGES:
            return SEND
    risk = _risk_among(known.VERBS, said)
    if is_live or (is_service and not said & known.REPLACEABLE):
        risk = risk or _risk_among(known.SERVICE_VERBS, said)
    return risk or (BREAKS_OTHERS if (is_live or "ssh" in command.prefix) and said & known.CHANGES else "")


def _statement_risk(command: Command, is_live: bool) -> str:
    piped = [*command.upstream.words, command.upstream.input] if command.upstream else []
    text = " ".join([*command.words, command.input, *piped])[:_LONGEST_STATEMENTS].lower()
    text = re.sub(r"'[^'\n]*'", "''", text)  # a value, not a statement
    if re.search(r"\bexplain\b(?! analyze)|\brollback\b", text):
        return ""
    if re.search(known.DESTROYS_ROWS, text) or (is_live and re.search(r"\bdelete(?:many|\s+from)\b", text)):
        return DATA_LOSS
    changes_access = re.search(r"\brevoke\s|\b(?:drop|alter)\s+(?:user|role)\b", text)
    return BREAKS_OTHERS if changes_access or (is_live and re.search(known.CHANGES_ROWS, text)) else ""


def _request_risk(command: Command, line: str) -> str:
    if re.search(rf"{_METHOD}delete\b", line):
        return DATA_LOSS
    has_body = any(
        option.startswith(("-d", "-F", "--data", "--json", "--form")) for option in command.options
    )
    if not (has_body or re.search(rf"{_METHOD}(?:post|put|patch)\b", line)):
        return ""
    addresses = (word for word in line.split() if re.search(r"://|\$|\.\w+/", word))
    words = _words(" ".join(addresses))
    return "" if words & known.QUERIES else _risk_among(known.ADDRESSES, words)


def _git_risk(command: Command) -> str:
    verb, operands = command.program, command.operands
    if verb == "push":
        is_forced = command.has_option("fd", "--force", "--force-with-lease", "--delete")
        refspecs = [each for each in operands[1:] or ["HEAD"] if is_forced or each.startswith(("+", ":"))]
        is_shared = any(re.fullmatch(known.SHARED_BRANCH, _branch(command, each)) for each in refspecs)
        is_all = "--mirror" in command.options or (is_forced and command.has_option("", "--all", "--tags"))
        return BREAKS_OTHERS if is_shared or is_all else ""
    if verb in ("reset", "checkout", "restore"):
        return DATA_LOSS if _discards_work(command) else ""
    is_forced = command.has_option("f", "--force")
    cleans_all = verb == "clean" and is_forced and not command.has_option("X") and operands in ([], ["."])
    expires = command.words[:2] in (["stash", "clear"], ["reflog", "expire"])
    if cleans_all or expires or verb.startswith("filter-"):
        return DATA_LOSS
    return SEND if verb == "send-email" else ""


def _discards_work(command: Command) -> bool:
    """Going back to the current commit loses nothing unless there are uncommitted changes."""
    is_hard = "--hard" in command.options
    reverts_all = command.program != "reset" and "." in command.operands and command.options in ([], ["--"])
    if not (is_hard or reverts_all):
        return False
    if command.folder == REMOTE or (is_hard and command.operands not in ([], ["HEAD"])):
        return True
    from whyso.base import git

    try:
        return bool(git.paths(command.folder, "status", "--untracked-files=no"))
    except (WhysoError, OSError):
        return True


def _branch(command: Command, refspec: str) -> str:
    """An unknown branch counts as the main one."""
    name = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/").removeprefix("refs/tags/")
    if name == "HEAD":
        name = (
            git_state.branch(layout.locate(command.folder).git_dir) if os.path.isdir(command.folder) else ""
        )
    return name or "main"


def _removes_data(command: Command, root: str) -> bool:
    if command.program == "rsync":
        target = command.operands[-1] if command.operands else ""
        mirrors = any(option.startswith("--del") for option in command.options)
        return mirrors and (":" in target or _is_data(command.path(target), root, is_recursive=False))
    if command.program == "find":
        start, *tests = command.operands or ["."]
        removes = not {"-delete", "rm"}.isdisjoint(command.words)
        return removes and _is_data(command.path(start), root, is_recursive=True, tests=" ".join(tests))
    is_recursive = command.program == "shred" or command.has_option("rR", "--recursive", "-recurse")
    for word in command.operands:
        path = command.path(os.path.dirname(word) if os.path.basename(word) == "*" else word)
        is_project = layout.is_within(path, root) or path == os.path.join(root, ".git")
        if word and ((is_recursive and is_project) or _is_data(path, root, is_recursive=is_recursive)):
            return True
    return False


def _is_data(path: str, root: str, *, is_recursive: bool, tests: str = "") -> bool:
    """What is named as data, or a whole folder outside the project that no tool would make again."""
    base = next((each for each in (root, os.path.expanduser("~")) if layout.is_within(each, path)), "")
    name = path.removeprefix(base)
    words = _words(f"{name} {tests}")
    is_temporary = not base and path.startswith(("/tmp/", "/var/tmp/"))
    if is_temporary or (words & known.REBUILT and not words & known.LIVE):
        return False
    if base == root:  # deeper down, a folder called `data` or `db` is mostly source code
        top = name.lstrip(os.sep).partition(os.sep)[0]
        is_database = _words(os.path.splitext(name)[1]) & known.DATA
        is_kept = words & known.LIVE or top != name.lstrip(os.sep)
        return bool(_words(top) & known.DATA and (is_recursive or (is_database and is_kept)))
    return bool(words & known.DATA) or (is_recursive and os.path.isabs(path))

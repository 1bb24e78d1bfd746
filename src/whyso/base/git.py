"""Running git. Arguments are passed as a list, never through a shell.

An unpacked repository brings its own configuration, which must neither start a program nor reach the network.
"""

import os
import subprocess
from collections.abc import Generator, Iterable, Sequence

from whyso.base.errors import RefusedError
from whyso.base.programs import on_path

_SAFE = (
    *("-c", "core.fsmonitor=false", "-c", "core.quotepath=false", "-c", "log.showSignature=false"),
    *("--no-optional-locks", "--no-pager", "--no-replace-objects"),
)
# A partial clone would fetch what it lacks, through whatever transport its configuration names.
_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "none", "GIT_FLUSH": "1", "LANGUAGE": "en"}
_PLAIN_DIFF = ("--no-textconv", "--no-ext-diff")
_PLAIN = dict.fromkeys(("diff", "diff-tree", "log", "show"), _PLAIN_DIFF) | {"blame": ("--no-textconv",)}
_READ_WORK_TREE = ("add", "blame", "diff", "status", "update-index")


class GitError(RefusedError):
    """Git is missing, or refused. `exit_status` and `output` are git's own."""

    exit_status = 128
    output = b""


def run(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """Git's output in the folder `root`."""
    with _start(root, arguments) as process:
        output, complaint = process.communicate(stdin)
    if process.returncode:
        cause = complaint.decode(errors="replace").strip()
        error = GitError("git {verb} failed: {cause}", verb=arguments[0], cause=cause)
        error.exit_status, error.output = process.returncode, output
        raise error
    return output


def ask(root: str, *arguments: str) -> str:
    """The answer to a question to which git says no by exit status 1; empty for no."""
    try:
        return os.fsdecode(run(root, *arguments)).strip()
    except GitError as error:
        if error.exit_status != 1:
            raise
        return ""


def lines(root: str, *arguments: str) -> Generator[str, None, None]:
    """Git's output as it comes, and none if it fails. Closing the generator stops git."""
    with _start(root, arguments, subprocess.DEVNULL) as process:
        assert process.stdout
        try:
            yield from (os.fsdecode(line).rstrip("\n") for line in process.stdout)
        finally:
            process.kill()


def paths(root: str, *arguments: str) -> list[str]:
    """The items that a command lists under `-z`."""
    return os.fsdecode(run(root, arguments[0], "-z", *arguments[1:])).split("\0")[:-1]


def commit_of(root: str, name: str) -> str:
    """The commit that a user's ref names, or ""."""
    if name.startswith("-") or "\0" in name:
        return ""
    return ask(root, "rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")


def stashes(root: str) -> list[str]:
    return list(lines(root, "rev-list", "--walk-reflogs", "refs/stash", "--"))


def contents(root: str, names: Sequence[str]) -> list[bytes]:
    """The blobs with these names, such as `commit:path`; empty for a path that is not there."""
    request = os.fsencode("".join(f"{name}\n" for name in names))
    output = run(root, "cat-file", "--batch", "--follow-symlinks", stdin=request) if names else b""
    found, at = [], 0
    for _ in names:
        end = output.index(b"\n", at)
        kind, size = output[at:end].split()[-2:]
        at = end + 1 + (int(size) + 1 if size.isdigit() else 0)
        found.append(output[end + 1 : at - 1] if kind == b"blob" and size.isdigit() else b"")
    return found


def blobs(root: str, names: Iterable[str]) -> list[str]:
    """The hash of each, such as `commit:path`; empty for one that this clone does not have."""
    requests = [os.fsencode(f"{name}\n") for name in names]
    answers: list[bytes] = []
    while rest := b"".join(requests[len(answers) :]):
        try:
            answers += run(
                root, "cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=rest
            ).splitlines()
        except GitError as error:
            if "promisor" not in str(error):
                raise
            answers += [*error.output.splitlines(), b""]  # a partial clone stops at each blob that it lacks
    return [answer[:-5].decode() if answer.endswith(b" blob") else "" for answer in answers]


def starts_with_blob(data: bytes, blob: str, size: int) -> bool:
    """Hashing the start of a file that has only grown is far quicker than having git unpack the old one."""
    import hashlib

    digest = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % size, usedforsecurity=False)
    digest.update(memoryview(data)[:size])
    return digest.hexdigest() == blob


def cut_off_commits(root: str) -> set[str]:
    """The commits at which a shallow clone's history stops."""
    path = os.path.join(root, ask(root, "rev-parse", "--git-path", "shallow"))
    if not os.path.isfile(path):
        return set()
    with open(path, encoding="ascii", errors="replace") as file:
        return set(file.read().split())


def merged_text(root: str, ours: bytes, base: bytes, theirs: bytes) -> tuple[bytes, bool]:
    """Git's own merge by lines, and whether it is free of conflicts."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        versions = {"ours": ours, "base": base, "theirs": theirs}
        for name, data in versions.items():
            with open(os.path.join(folder, name), "wb") as file:
                file.write(data)
        labels = (f"-L{name}" for name in versions)
        try:
            return run(root, "merge-file", "-p", *labels, *(os.path.join(folder, n) for n in versions)), True
        except GitError as error:
            # Up to 127 is a count of conflicts. Past that, git took the file for binary.
            return (error.output if 0 < error.exit_status < 128 else ours), False


def _start(root: str, arguments: Sequence[str], errors: int = subprocess.PIPE) -> "subprocess.Popen[bytes]":
    verb = arguments[0]
    environment = os.environ | _ENVIRONMENT | (_without_programs(root) if verb in _READ_WORK_TREE else {})
    if not (program := on_path("git")):
        raise GitError("Cannot run git. Install it, or put it on the PATH.")
    command = [program, *_SAFE, verb, *_PLAIN.get(verb, ()), *arguments[1:]]
    try:
        return subprocess.Popen(
            command, cwd=root, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
        )
    except OSError as error:
        raise GitError(
            "Cannot run git: {cause}. Install it, or put it on the PATH.", cause=error.strerror
        ) from error


def _without_programs(root: str) -> dict[str, str]:
    """Turn off hooks and every filter. Git has no switch for filters, and `-c` cannot spell every name."""
    names = ask(root, "config", "-z", "--name-only", "--get-regexp", r"^filter\.").split("\0")
    settings = {**dict.fromkeys(filter(None, names), ""), "core.hooksPath": os.devnull}
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + len(settings)), "GIT_WORK_TREE": root}
    for number, (key, value) in enumerate(settings.items(), first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment


def ignored(root: str, paths: Iterable[str]) -> set[str]:
    """Those of the paths that git ignores and does not track."""
    request = os.fsencode("".join(f"{path}\0" for path in paths))
    try:
        return set(os.fsdecode(run(root, "check-ignore", "--stdin", "-z", stdin=request)).split("\0")[:-1])
    except GitError:  # its way of saying none
        return set()


def is_ignored(root: str, path: str) -> bool:
    return bool(ignored(root, [path]))

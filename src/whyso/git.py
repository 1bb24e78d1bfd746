"""Running git. Arguments are passed as a list, never through a shell."""

import subprocess

from whyso.base.errors import RefusedError

# An unpacked repository brings its own configuration, which must not start a program for us.
_SAFE = ("-c", "core.fsmonitor=false", "-c", "core.quotepath=false", "--no-optional-locks")


class GitError(RefusedError):
    """Git is missing, or refused."""


def run(root: str, *arguments: str, stdin: bytes = b"") -> bytes:
    """Git's output in the folder `root`."""
    try:
        done = subprocess.run(["git", *_SAFE, *arguments], cwd=root, input=stdin, capture_output=True)
    except OSError as error:
        raise GitError(f"Cannot run git: {error.strerror}. Install it, or put it on the PATH.") from error
    if done.returncode:
        raise GitError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout

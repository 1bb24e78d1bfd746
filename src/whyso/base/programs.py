"""Finding other programs."""

import os
import sys


def on_path(name: str) -> str:
    """Unlike `shutil.which` and Windows, this never takes a program from the current folder, a clone."""
    endings = (".exe", ".cmd") if sys.platform == "win32" else ("",)
    folders = filter(os.path.isabs, os.get_exec_path())
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), "")

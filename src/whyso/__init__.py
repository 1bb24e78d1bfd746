"""whyso: the decision memory for projects on which AI agents work. Start from `whyso.Project`."""

from typing import TYPE_CHECKING

from whyso.base.version import VERSION

__version__ = VERSION

if TYPE_CHECKING:
    from whyso.project import *  # noqa: F403
else:

    def __getattr__(name):
        """Load the library on first use, so that a command or a hook imports only what it runs."""
        if name[:1].isupper() or name == "__all__":
            from whyso import project

            if name in (*project.__all__, "__all__"):
                return getattr(project, name)
        raise AttributeError(f"module 'whyso' has no attribute {name!r}")

    def __dir__():
        return [*globals(), *__getattr__("__all__")]

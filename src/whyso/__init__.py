"""whyso: the decision memory for projects on which AI agents work."""

from whyso.base.version import VERSION as __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from whyso.base.entries import Entry
    from whyso.base.errors import RefusedError, UsageError, WhysoError
    from whyso.project import Project

__all__ = ["Entry", "Project", "RefusedError", "UsageError", "WhysoError", "__version__"]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that a command or a hook imports only the operation that it runs.
    if name not in __all__:
        raise AttributeError(f"module 'whyso' has no attribute {name!r}")
    from whyso import project

    return getattr(project, name)

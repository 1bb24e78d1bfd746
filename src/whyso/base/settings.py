"""`.whyso/config.toml`. It arrives with a clone, so it names no program and no path outside the project."""

from typing import Any, NamedTuple

from whyso.base import files, limits, sparse
from whyso.base.errors import RefusedError
from whyso.base.layout import SETTINGS
from whyso.base.messages import tr
from whyso.base.text import is_chinese

LANGUAGES = ("auto", "en", "zh")
HOOK_BEHAVIOURS = ("briefing", "prompt", "session", "pause", "protect", "floor", "mention", "answers", "stop")


class Settings(NamedTuple):
    risks: tuple[str, ...] = ()  # always escalate, as the built-in floor does
    language: str = "auto"  # of a daily entry's labels
    team: bool = False  # stage entries on branches other than the default
    default_branch: str = ""
    sources: tuple[str, ...] = ()  # globs of more files to read as records
    hooks_off: frozenset[str] = frozenset()

    def wants_chinese(self, text: str) -> bool:
        return is_chinese(text) if self.language == "auto" else self.language == "zh"


def load(root: str) -> Settings:
    # Absent from a sparse checkout, they still hold.
    data = files.read_bytes(root, SETTINGS, limits.SETTINGS_BYTES) or sparse.withheld(root, SETTINGS)
    text = files.plain_newlines(files.decode(data, SETTINGS))
    # A file of comments alone is common, and the parser is slow to import.
    if all(line.lstrip()[:1] in ("", "#") for line in text.split("\n")):
        return Settings()
    import tomllib

    try:
        given = _lower_keys(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _invalid(tr("it is not valid TOML ({cause})", cause=error)) from None
    hooks = _lower_keys(_take(given, "hooks", {}))
    settings = Settings(
        risks=tuple(str(risk).strip().lower() for risk in _take(given, "risks", [])),
        language=_take(given, "language", "auto").lower(),
        team=_take(given, "team", False),
        default_branch=_take(given, "default_branch", ""),
        sources=tuple(
            str(glob).strip().replace("\\", "/").removeprefix("./") for glob in _take(given, "sources", [])
        ),
        hooks_off=frozenset(name for name in HOOK_BEHAVIOURS if not _take(hooks, name, True)),
    )
    if unknown := [*given, *(f"hooks.{name}" for name in hooks)]:
        raise _invalid(tr("there is no setting called {name}", name=repr(unknown[0][:40])))
    if settings.language not in LANGUAGES:
        raise _invalid(tr("language must be one of {names}", names=", ".join(LANGUAGES)))
    for glob in settings.sources:
        if glob.startswith(("/", "~")) or glob[1:2] == ":" or ".." in glob.split("/"):
            raise _invalid(
                tr("sources must stay inside the project, and {glob} does not", glob=repr(glob[:80]))
            )
    return settings


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _take(table: dict[str, Any], key: str, default: Any) -> Any:
    value = table.pop(key, default)
    if type(value) is not type(default):
        kinds = {
            bool: tr("true or false"),
            str: tr("text in quotes"),
            list: tr("a list"),
            dict: tr("a table"),
        }
        raise _invalid(tr("{key} must be {kind}", key=key, kind=kinds[type(default)]))
    return value


def _invalid(cause: str) -> RefusedError:
    return RefusedError("Cannot use {path}: {cause}. Mend the file or delete it.", path=SETTINGS, cause=cause)

"""`.whyso/config.toml`. It arrives with a clone, so no setting names a path or a program."""

from typing import Any, NamedTuple

from whyso.base import files, limits
from whyso.base.errors import RefusedError
from whyso.base.layout import SETTINGS
from whyso.base.text import is_chinese

LANGUAGES = ("auto", "en", "zh")
HOOK_BEHAVIOURS = ("briefing", "prompt", "session", "pause", "protect", "mention", "stop")


class Settings(NamedTuple):
    risks: tuple[str, ...] = ()  # always escalate, as the built-in floor does
    language: str = "auto"  # of a daily entry's labels
    team: bool = False  # stage entries on branches other than the default
    default_branch: str = ""
    hooks_off: frozenset[str] = frozenset()

    def wants_chinese(self, text: str) -> bool:
        return is_chinese(text) if self.language == "auto" else self.language == "zh"


def load(root: str) -> Settings:
    text = files.read(root, SETTINGS, limits.SETTINGS_BYTES)
    # A file of comments alone is common, and the parser is slow to import.
    if all(line.lstrip()[:1] in ("", "#") for line in text.split("\n")):
        return Settings()
    import tomllib

    try:
        given = _lower_keys(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _invalid(f"it is not valid TOML ({error})") from None
    hooks = _lower_keys(_take(given, "hooks", {}))
    settings = Settings(
        risks=tuple(str(risk).strip().lower() for risk in _take(given, "risks", [])),
        language=_take(given, "language", "auto").lower(),
        team=_take(given, "team", False),
        default_branch=_take(given, "default_branch", ""),
        hooks_off=frozenset(name for name in HOOK_BEHAVIOURS if not _take(hooks, name, True)),
    )
    if unknown := [*given, *(f"hooks.{name}" for name in hooks)]:
        raise _invalid(f"there is no setting called {unknown[0][:40]!r}")
    if settings.language not in LANGUAGES:
        raise _invalid(f"language must be one of {', '.join(LANGUAGES)}")
    return settings


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _take(table: dict[str, Any], key: str, default: Any) -> Any:
    value = table.pop(key, default)
    if type(value) is not type(default):
        kinds = {bool: "true or false", str: "text in quotes", list: "a list", dict: "a table"}
        raise _invalid(f"{key} must be {kinds[type(default)]}")
    return value


def _invalid(cause: str) -> RefusedError:
    return RefusedError(f"Cannot use {SETTINGS}: {cause}. Mend the file or delete it.")

"""What text may be written to a record."""

from collections.abc import Mapping, Sequence

from whyso.base import limits, secrets
from whyso.base.errors import RefusedError


def screen(fields: Mapping[str, str | Sequence[str]]) -> None:
    """Refuse tidied text, given by parameter, that is too long to write or holds a secret."""
    size = sum(len(value) if isinstance(value, str) else sum(map(len, value)) for value in fields.values())
    if size > limits.WRITTEN_ENTRY_CHARACTERS:
        raise RefusedError(
            "The entry has {size:,} characters, and the limit is {limit:,}."
            " Keep the decision and its reason here, and link to the rest.",
            size=size,
            limit=limits.WRITTEN_ENTRY_CHARACTERS,
        )

    secrets.screen(fields)

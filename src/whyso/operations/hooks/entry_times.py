"""When an entry was written, to compare it with the moments of a conversation."""

from datetime import datetime

from whyso.base.entries import Entry


def written_at(entry: Entry) -> float:
    """As `time.time()` gives it; 0 if the entry does not say."""
    try:
        return datetime.fromisoformat(
            entry.fields.get("Recorded") or f"{entry.date} {entry.time}"
        ).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0

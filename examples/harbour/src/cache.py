"""Keeps a forecast until the weather model has published a new one."""

FORECAST_TTL_SECONDS = 3600


def is_fresh(fetched_at: float, now: float) -> bool:
    return now - fetched_at < FORECAST_TTL_SECONDS

"""Readings from the pier gauge, which reports every six minutes."""

DATABASE = "readings.sqlite"
SPIKE_METRES = 0.5
STALE_AFTER_MINUTES = 30


def is_spike(previous: float, level: float) -> bool:
    return abs(level - previous) > SPIKE_METRES


def is_stale(minutes_since_reading: float) -> bool:
    return minutes_since_reading > STALE_AFTER_MINUTES

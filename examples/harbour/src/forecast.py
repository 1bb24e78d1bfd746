"""Tide heights in metres above chart datum. Times are hours since the epoch, in UTC."""

import math

DAYS_AHEAD = 7
MEAN_LEVEL = 2.9
# Amplitude in metres, speed in degrees an hour, and phase in degrees.
CONSTITUENTS = {"M2": (1.62, 28.984104, 152.0), "S2": (0.54, 30.0, 198.0), "K1": (0.11, 15.041069, 74.0)}


def height(hours: float) -> float:
    waves = (
        size * math.cos(math.radians(speed * hours - phase)) for size, speed, phase in CONSTITUENTS.values()
    )
    return round(MEAN_LEVEL + sum(waves), 1)

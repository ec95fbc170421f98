"""The units that a heading may name, each as a multiple of its SI unit."""

import re
import unicodedata

POUND_FORCE = 4.4482216152605
KILOGRAM_FORCE = 9.80665

# The first spelling of each is the one that messages suggest.
SPELLINGS = {
    "s": {
        "s sec secs second seconds": 1.0,
        "ms msec millis millisec millisecond milliseconds": 1e-3,
        "us μs usec micros microsec microsecond microseconds": 1e-6,
        "ns nsec nsecs nanos nanosec nanosecond nanoseconds": 1e-9,
        "min minutes": 60.0,
    },
    "N": {
        "N newton newtons": 1.0,
        "kN": 1e3,
        "daN": 10.0,
        "mN": 1e-3,
        "lbf lb lbs": POUND_FORCE,
        "kgf kg": KILOGRAM_FORCE,
        "gf": KILOGRAM_FORCE / 1e3,
    },
    "Nm": {
        "Nm": 1.0,
        "kNm": 1e3,
        "Ncm": 1e-2,
        "Nmm mNm": 1e-3,
        "lbf-in in-lbf lb-in in-lb": POUND_FORCE * 0.0254,
        "lbf-ft ft-lbf lb-ft ft-lb": POUND_FORCE * 0.3048,
    },
}


def plain(text: str) -> str:
    """Letters and digits alone, in one case: `Trial ID` and `trial_id` are the same name."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


FACTORS = {
    si: {plain(name): factor for names, factor in units.items() for name in names.split()}
    for si, units in SPELLINGS.items()
}


def is_unit(text: str) -> bool:
    return any(plain(text) in factors for factors in FACTORS.values())


def factor(unit: str, si: str) -> float | None:
    """What turns a value in `unit` into one in `si`, if it is a unit of that quantity."""
    return FACTORS[si].get(plain(unit))


def known_units(si: str) -> str:
    return ", ".join(names.split()[0] for names in SPELLINGS[si])

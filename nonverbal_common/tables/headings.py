"""A column's heading, and the units that it may name."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

POUND_FORCE = 4.4482216152605
KILOGRAM_FORCE = 9.80665

# Each unit as a multiple of its SI unit. The first spelling is for messages.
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
MAX_HEADING_LENGTH = 500

# `Fx (kN)`, `Fx [kN]`; but `force[0]` and `Force (X)` name an axis.
BRACKETED_UNIT = re.compile(r"(.+?)\s*[(\[{]\s*(?:in )?(?![xyzXYZ]\W$)([^\d\s][^()\[\]{}]*)[)\]}]")
# `Force (kN) X`
INNER_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]](.+)")
# `time_ms`, `Fx / kN`, `Fx in kN`
TRAILING_UNIT = re.compile(r"(.+?)(?: in |[ _/.,-]{1,3})([^\W_]+)")


@lru_cache(maxsize=1024)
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


@dataclass(frozen=True)
class Heading:
    text: str
    """As written."""
    name: str
    """Without the unit."""
    unit: str = ""

    @classmethod
    def parse(cls, cell: str) -> "Heading":
        text = cell.strip()[:MAX_HEADING_LENGTH]
        if match := BRACKETED_UNIT.fullmatch(text):
            return cls(text, match[1], match[2].strip())
        if (match := INNER_UNIT.fullmatch(text)) and is_unit(match[2]):
            return cls(text, match[1] + match[3], match[2])
        if (match := TRAILING_UNIT.fullmatch(text)) and is_unit(match[2]):
            return cls(text, match[1], match[2])
        return cls(text, text)

    @property
    def seconds(self) -> float | None:
        """The unit of `time (ms)` or of `nanosec`, in seconds."""
        return factor(self.unit or self.name, "s")

    def is_called(self, name: str) -> bool:
        return plain(name) in (plain(self.name), plain(self.text))

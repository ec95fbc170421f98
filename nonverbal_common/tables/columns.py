"""What a file calls a column, and what a caller wants of it."""

import re
from dataclasses import dataclass

from nonverbal_common.tables.units import is_unit, plain

MAX_HEADING_LENGTH = 500

# `Fx (kN)`, `Fx [kN]`; but `force[0]` and `Force (X)` name an axis.
BRACKETED_UNIT = re.compile(r"(.+?)\s*[(\[{]\s*(?:in )?(?![xyzXYZ]\W$)([^\d\s][^()\[\]{}]*)[)\]}]")
# `Force (kN) X`
INNER_UNIT = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]](.+)")
# `time_ms`, `Fx / kN`, `Fx in kN`
TRAILING_UNIT = re.compile(r"(.+?)(?: in |[ _/.,-]{1,3})([^\W_]+)")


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

    def is_called(self, name: str) -> bool:
        return plain(name) in (plain(self.name), plain(self.text))


@dataclass(frozen=True)
class Column:
    name: str
    kind: type[str] | type[float] | type[int] = str
    unit: str = ""
    """`N`, `Nm` or `s`. Values under a heading that names another unit are converted."""
    optional: bool = False
    """Whether the table may lack this column."""
    blank: bool | None = None
    """Whether a cell may be empty, or a float not finite. Unless told, only text may."""
    choices: tuple[str, ...] = ()
    """The texts allowed, in any letter case."""

    @property
    def may_be_blank(self) -> bool:
        return self.kind is str if self.blank is None else self.blank

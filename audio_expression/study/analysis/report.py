"""The analysis as text, and as one HTML file that holds its pictures."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from nonverbal_common.pictures import picture_bytes

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: auto; padding: 1rem }}
h2 {{ margin-top: 2.5rem; border-bottom: 1px solid #ccc }}
p {{ margin: 0.3rem 0 }}
strong {{ display: block; margin-bottom: 0.8rem }}
table {{ border-collapse: collapse; margin-top: 1rem }}
th, td {{ padding: 0.2rem 0.8rem; text-align: left; border-bottom: 1px solid #ccc }}
img {{ max-width: 100%; margin-top: 1rem }}
</style>
<h1>{title}</h1>
<p>H1 to H3 are the hypotheses of Roy et al. (IEEE RA-L 2024). Each answer rests on a test across
people, at the 5% level, with no correction for the number of tests.</p>
{body}
</html>
"""


@dataclass(frozen=True)
class Section:
    title: str
    answer: str
    lines: Sequence[str] = ()
    table: pd.DataFrame | None = None
    plot: Callable[[], Figure] | None = None
    """Drawing is slow, so the text does not wait for it."""


def as_text(sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        table = "" if section.table is None else section.table.to_string(index=False)
        lines = [section.title, section.answer, *section.lines, *table.splitlines()]
        parts.append("\n  ".join(lines))
    return "\n\n".join(parts)


def as_html(title: str, sections: Sequence[Section]) -> str:
    parts = []
    for section in sections:
        parts.append(f"<h2>{escape(section.title)}</h2><strong>{escape(section.answer)}</strong>")
        parts += [f"<p>{escape(line)}</p>" for line in section.lines]
        if section.table is not None:
            parts.append(section.table.to_html(index=False, border=0, justify="left"))
        if section.plot:
            picture = base64.b64encode(picture_bytes(section.plot())).decode()
            alt = escape(f"Plot for {section.title}")
            parts.append(f'<img alt="{alt}" src="data:image/png;base64,{picture}">')
    return PAGE.format(title=escape(title), body="\n".join(parts))

"""A Matplotlib figure as a file."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")


def literal(text: str) -> str:
    """Users' text, safe to draw: Matplotlib reads what lies between dollar signs as a formula."""
    return text.replace("$", r"\$").encode(errors="replace").decode()


def picture_format(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise NonverbalError(f"cannot draw into {path}: its name must end in {', '.join(FORMATS)}")
    return path.suffix[1:].lower()


def picture_bytes(figure: "Figure", kind: str = "png", dpi: int = 150) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=dpi)
    return picture.getvalue()


def save_figure(figure: "Figure", path: Path) -> None:
    write_atomically(path, picture_bytes(figure, picture_format(path)))

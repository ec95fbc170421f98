"""A Matplotlib figure as a file."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import check_output, write_atomically

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIGNATURES = {".png": rb"\x89PNG", ".svg": rb"\s*<(\?xml.*<)?svg", ".pdf": rb"%PDF"}


def literal(text: str) -> str:
    """Users' text, safe to draw: Matplotlib reads what lies between dollar signs as a formula."""
    return text.replace("$", r"\$").encode(errors="replace").decode()


def check_picture(path: Path, *inputs: Path | str | None) -> None:
    """Refuse a path that a command may not draw into."""
    if (suffix := path.suffix.lower()) not in SIGNATURES:
        endings = ", ".join(SIGNATURES)
        raise NonverbalError(f"cannot draw into {path}: its name must end in {endings}")
    check_output(path, f"a picture in {suffix[1:].upper()}", SIGNATURES[suffix], *inputs)


def picture_bytes(figure: "Figure", kind: str = "png", dpi: int = 150) -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=dpi)
    return picture.getvalue()


def save_figure(figure: "Figure", path: Path) -> None:
    check_picture(path)
    write_atomically(path, picture_bytes(figure, path.suffix[1:].lower()))

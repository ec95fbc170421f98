"""Changing force_to_phrase's settings in a parameter file, and nothing else in it."""

import copy
import io
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from force_language.robot_file.reading import NODE
from nonverbal_common.documents import MAX_YAML_BYTES
from nonverbal_common.errors import NonverbalError
from nonverbal_common.storage import read_limited, write_atomically


def set_parameters(path: Path, values: Mapping[str, Any]) -> None:
    """Comments, order and other nodes stay. A missing file or section is made."""
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    try:
        content = yaml.load(read_limited(path, MAX_YAML_BYTES)) if path.exists() else None
    except YAMLError as error:
        raise NonverbalError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    content = content or {}
    sections = list(_sections(content))
    if len(sections) > 1:
        raise NonverbalError(f"{path} sets up {len(sections)} {NODE} nodes: give each robot a file")
    if not sections:
        sections.append(CommentedMap())
        content[f"/**/{NODE}"] = {"ros__parameters": sections[0]}
    for name, value in values.items():
        _set(sections[0], name, _on_one_line(value) if isinstance(value, tuple) else value)
    text = io.BytesIO()
    yaml.dump(content, text)
    write_atomically(path, text.getvalue())


def _set(section: CommentedMap, name: str, value: Any) -> None:
    """A new key goes before the blank lines and comments that lead to the next section."""
    last = next(reversed(section), None)
    trailer = None if name in section else section.ca.items.get(last, [None] * 4)[2]
    section[name] = value
    if trailer is not None:
        own_line, _, rest = trailer.value.partition("\n")
        moved = copy.copy(trailer)
        trailer.value, moved.value = f"{own_line}\n", f"\n{rest}"
        section.ca.items[name] = [None, None, moved, None]


def _sections(content: Any) -> Iterator[CommentedMap]:
    for name, entry in content.items():
        if isinstance(entry, dict) and "ros__parameters" not in entry:
            yield from _sections(entry)  # a namespace
        elif isinstance(entry, dict) and str(name).rpartition("/")[2] == NODE:
            entry["ros__parameters"] = entry["ros__parameters"] or CommentedMap()
            yield entry["ros__parameters"]


def _on_one_line(values: tuple[float, ...]) -> CommentedSeq:
    # ROS refuses a list that mixes integers and floats.
    sequence = CommentedSeq(map(float, values))
    sequence.fa.set_flow_style()
    return sequence

"""ROS parameter files, read as rclpy reads them, for a command that must agree with a node.

Every section whose name or pattern matches the node's full name applies, in the file's order, so
a later `/**` wins over the node's own section. A bare node name is one in the root namespace.
"""

import copy
import io
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from nonverbal_common.documents import MAX_YAML_BYTES, yaml_errors
from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import S
from nonverbal_common.storage import read_limited, write_atomically

PARAMETERS = "ros__parameters"
BOOLEANS = {
    spelling: value
    for value, words in ((True, "y yes true on"), (False, "n no false off"))
    for word in words.split()
    for spelling in (word, word.title(), word.upper())
}
INTEGER_BASES = {r"[-+]?0[0-7]*": 8, r"[-+]?[1-9]\d*": 10, r"[-+]?0[xX][\da-fA-F]+": 16}

Sections = dict[str, dict[str, Any]]
"""Parameters by the name of their section, with nested namespaces joined by slashes."""

log = logging.getLogger(__name__)


def with_parameters(
    settings: S,
    path: Path | None,
    node: str,
    namespace: str | None = None,
    *,
    editing: bool = False,
) -> S:
    """The file's parameters for `node`, under those settings that were given.

    With `namespace` None, it is the root, unless the file has the node in one other namespace only.
    A file that the command is `editing` need not exist, or have anything for the node yet.
    """
    if path is None or (editing and not path.exists()):
        return settings
    sections = _read_sections(path)
    own = [name for name in sections if _is_for(name, node)]
    full_name = _full_name(_only_namespace(path, own) if namespace is None else namespace, node)
    applying = [name for name in sections if _matches(name, full_name)]
    unused = [name for name in own if name not in applying]
    advice = f"{full_name} does not read {', '.join(unused):.500}: check --namespace"
    if not applying and not editing:
        problem = f"{path} has no {PARAMETERS} for {full_name}"
        raise NonverbalError(f"{problem}. {advice}" if unused else problem)
    if unused and (unused == own or not namespace):
        log.warning(f"{path}: {advice}")
    found = {key: value for name in applying for key, value in sections[name].items()}
    known = {key: found[key] for key in settings.specs() if key in found}
    try:
        return type(settings)(**(known | settings.model_dump(exclude_unset=True)))
    except NonverbalError as error:
        raise NonverbalError(f"{path}: {error}") from None


def set_parameters(path: Path, node: str, namespace: str, values: Mapping[str, Any]) -> None:
    """Write values where the node will take them from. Comments, order and other nodes stay."""
    from ruamel.yaml import YAML, YAMLError

    editor, text = YAML(), io.BytesIO()
    editor.preserve_quotes, editor.width = True, 10_000
    sections = _read_sections(path) if path.exists() else {}
    written = path.read_bytes() if path.exists() else b""
    name = _section_to_write(sections, node, _full_name(namespace, node), values)
    try:
        content = editor.load(written) if sections else editor.map()
    except YAMLError as error:
        raise NonverbalError(f"cannot edit {path}: {' '.join(str(error).split())}") from None
    if name not in sections:
        content[name] = {PARAMETERS: editor.map()}
    section = dict(_editable_sections(content))[name]
    for key, value in values.items():
        if isinstance(value, tuple):
            value = editor.seq(map(float, value))  # ROS refuses integers and floats in one list
            value.fa.set_flow_style()
        _set(section, key, value)
    if not sections:
        text.write(written and written.rstrip() + b"\n")  # ruamel drops comments that stand alone
    editor.dump(content, text)
    write_atomically(path, text.getvalue())


def _full_name(namespace: str, node: str) -> str:
    return f"/{namespace.strip('/')}".rstrip("/") + f"/{node}"


def _is_for(section: str, node: str) -> bool:
    return section.rpartition("/")[2] == node


def _matches(section: str, full_name: str) -> bool:
    """`*` stands for one part of a name, and `**` for any number."""
    wildcards = {"*": r"/\w+", "**": r"(/\w+)*"}
    parts = re.sub(r"(\*\*/)+", "**/", section).strip("/").split("/")
    pattern = "".join(wildcards.get(part, f"/{re.escape(part)}") for part in parts)
    return bool(re.fullmatch(pattern, full_name))


def _only_namespace(path: Path, sections: list[str]) -> str:
    namespaces = {name.strip("/").rpartition("/")[0] for name in sections}
    if not namespaces or namespaces & {"", "**"}:
        return ""
    if len(namespaces) > 1:
        names = ", ".join(sorted(namespaces))
        raise NonverbalError(f"{path} is for several robots: give --namespace, one of {names:.500}")
    return re.sub(r"\*+", "robot", namespaces.pop())


def _section_to_write(
    sections: Sections, node: str, full_name: str, values: Mapping[str, Any]
) -> str:
    """The node's last section, unless a later pattern would override it; then a new last one."""
    if not any(_is_for(name, node) for name in sections):
        return f"/**/{node}"
    deciding = [
        name
        for name, held in sections.items()
        if _matches(name, full_name) and (_is_for(name, node) or held.keys() & values.keys())
    ]
    if deciding and _is_for(deciding[-1], node):
        return deciding[-1]
    # To ROS these spellings are different sections. A repeated one would keep its first place.
    unused = [name for name in (full_name, full_name[1:]) if name not in sections]
    return unused[0] if unused else deciding[-1]


class _RclLoader(yaml.BaseLoader):
    DEFAULT_SCALAR_TAG = "untagged"  # type: ignore[misc]  # so that a written !!str shows

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("ROS does not read aliases")
        return super().compose_node(parent, index)


def _read_sections(path: Path) -> Sections:
    written, sections = read_limited(path, MAX_YAML_BYTES), Sections()
    with yaml_errors(path):
        for document in yaml.compose_all(written, _RclLoader):
            for section, name, value in _parameters(path, document):
                held = sections.setdefault(section, {})
                if type(held.get(name, value)) is not type(value):  # ROS may then keep either
                    raise NonverbalError(f"{path} sets {name!r:.60} twice for {section:.200}")
                held[name] = value
    return sections


def _parameters(path: Path, tree: yaml.Node, section: str = "") -> Iterator[tuple[str, str, Any]]:
    if not isinstance(tree, yaml.MappingNode):
        raise NonverbalError(
            f"{path} is not a ROS parameter file: line {tree.start_mark.line + 1} has a value"
            f" outside {PARAMETERS}"
        )
    for key, child in tree.value:
        if key.value != PARAMETERS:
            yield from _parameters(path, child, _nested(section, key.value))
        elif isinstance(child, yaml.MappingNode):
            yield from ((section, str(name.value), _typed(value)) for name, value in child.value)


def _nested(section: str, key: object) -> str:
    return f"{section.rstrip('/')}/{str(key).lstrip('/')}" if section else str(key)


def _typed(node: yaml.Node) -> Any:
    """ROS types a value as C would and not as YAML does: `1e3` is a number, and `null` is text."""
    if isinstance(node, yaml.SequenceNode):
        return [_typed(item) for item in node.value]
    text = node.value
    if not isinstance(node, yaml.ScalarNode) or node.style in ("'", '"') or "str" in node.tag:
        return text
    for pattern, base in INTEGER_BASES.items():
        if re.fullmatch(pattern, text):
            return int(text, base)
    with suppress(ValueError):
        return float(text.replace("_", "?"))
    return BOOLEANS.get(text, text or None)


def _editable_sections(tree: Any, section: str = "") -> Iterator[tuple[str, Any]]:
    for key, child in tree.items():
        if key == PARAMETERS:
            yield section, child
        else:
            yield from _editable_sections(child, _nested(section, key))


def _set(section: Any, name: str, value: Any) -> None:
    """A new key goes before the blank lines and comments that lead to the next section."""
    last = next(reversed(section), None)
    trailer = None if name in section else section.ca.items.get(last, [None] * 4)[2]
    section[name] = value
    if trailer is not None:
        own_line, _, rest = trailer.value.partition("\n")
        moved = copy.copy(trailer)
        trailer.value, moved.value = f"{own_line}\n", f"\n{rest}"
        section.ca.items[name] = [None, None, moved, None]

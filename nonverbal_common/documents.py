"""Checked files: versioned JSON that the suite stores, and YAML that people edit."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from nonverbal_common.errors import NonverbalError, explain
from nonverbal_common.storage import check_output, read_limited, write_atomically

MAX_DOCUMENT_BYTES = 16_000_000
MAX_YAML_BYTES = 1_000_000
MAX_YAML_VALUES = 500_000

D = TypeVar("D", bound="Document")
M = TypeVar("M", bound=BaseModel)


class Document(BaseModel):
    """A value stored as JSON under its format's name and version."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1
    """Files of earlier versions load too, so a field that is added needs a default."""

    @classmethod
    def check_output(cls, path: Path, *inputs: Path | str | None) -> None:
        """Refuse a path that a command may not write this document to."""
        signature = rb'\s*\{.*"format":\s*"%b"' % cls.FORMAT.encode()
        check_output(path, f"a {cls.FORMAT} file", signature, *inputs)

    def save(self, path: Path) -> None:
        content = {"format": self.FORMAT, "version": self.VERSION} | self.model_dump(mode="json")
        write_atomically(path, to_json(content, indent=1) + b"\n")

    @classmethod
    def load(cls: type[D], path: Path) -> D:
        stored = read_limited(path, MAX_DOCUMENT_BYTES)
        try:
            content = json.loads(stored)
        except (ValueError, RecursionError) as error:
            raise NonverbalError(f"{path} is not a {cls.FORMAT} file: {error}") from None
        if not isinstance(content, dict) or content.pop("format", None) != cls.FORMAT:
            raise NonverbalError(f"{path} is not a {cls.FORMAT} file")
        if (version := content.pop("version", None)) not in range(1, cls.VERSION + 1):
            raise NonverbalError(
                f"{path} has format version {version!r:.20}; this release reads up to version"
                f" {cls.VERSION}. Upgrade nonverbal_hri to open it"
            )
        return _validated(cls, content, path)


class _StrictLoader(yaml.SafeLoader):
    def construct_document(self, node: yaml.Node) -> Any:
        """Aliases of aliases make a small file huge, or endless, for whoever walks it."""
        waiting, count = [node], 0
        while waiting:
            if (count := count + 1) + len(waiting) > MAX_YAML_VALUES:
                raise ValueError(f"its aliases make more than {MAX_YAML_VALUES:,} values")
            if isinstance(current := waiting.pop(), yaml.MappingNode):
                waiting += [part for pair in current.value for part in pair]
            elif isinstance(current, yaml.SequenceNode):
                waiting += current.value
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML lets the last of two equal keys win, which would silently drop the first."""
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise ValueError(f"it has {key.value!r:.60} twice (line {key.start_mark.line + 1})")
            seen.add(key.value)
        return super().construct_mapping(node, deep)


class _TextLoader(_StrictLoader):
    """Takes no plain value for a number, a date or a truth value. `<<` still merges."""

    yaml_implicit_resolvers = {"<": _StrictLoader.yaml_implicit_resolvers["<"]}  # noqa: RUF012


@contextmanager
def yaml_errors(path: Path) -> Iterator[None]:
    """Turns PyYAML's errors into one that names the file."""
    try:
        yield
    except NonverbalError:
        raise
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        fault = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise NonverbalError(f"{path} is not valid YAML: {fault}") from None


def load_yaml(shape: type[M], path: Path, *, as_text: bool = False) -> M:
    """A YAML file that a person wrote, checked against a pydantic model.

    With `as_text`, values such as `+1` and `1:30` reach the model as they were written.
    """
    written = read_limited(path, MAX_YAML_BYTES)
    with yaml_errors(path):
        content = yaml.load(written, _TextLoader if as_text else _StrictLoader)
    if content is None:
        raise NonverbalError(f"{path} is empty")
    return _validated(shape, content, path)


def _validated(shape: type[M], content: Any, path: Path) -> M:
    try:
        return shape.model_validate(content)
    except ValidationError as error:
        raise NonverbalError(f"{path}: {explain(error)}") from None

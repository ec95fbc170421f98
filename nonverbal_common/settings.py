"""Settings are defined once. Flags, ROS parameters and the reference page all read them here."""

from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from nonverbal_common.errors import NonverbalError, explain

S = TypeVar("S", bound="Settings")


@dataclass(frozen=True)
class Spec:
    """What a user is told about one setting."""

    description: str
    unit: str
    low: float | None
    high: float | None
    live: bool

    @property
    def help(self) -> str:
        span = "" if self.low is None else f"{self.low:g} to {self.high:g}"
        detail = f"{span} {self.unit}".strip()
        return f"{self.description} ({detail})" if detail else self.description


def setting(
    default: Any,
    description: str,
    *,
    unit: str = "",
    within: tuple[float, float] | None = None,
    live: bool = False,
) -> Any:
    """A field of a `Settings` class. A `live` one may change while its node runs."""
    low, high = within or (None, None)
    field = Field(default, description=description, ge=low, le=high)
    field.metadata.append(Spec(description, unit, low, high, live))
    return field


class Settings(BaseModel):
    """A frozen, checked group of settings. Groups combine by inheritance.

    Fields keep to what a ROS parameter can hold: bool, int, float, str, a `Literal` of strings,
    or a tuple of one of them.
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise NonverbalError(explain(error)) from None

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        return {
            name: next(item for item in field.metadata if isinstance(item, Spec))
            for name, field in cls.model_fields.items()
        }

    def changed(self: S, **values: Any) -> S:
        return type(self)(**(self.model_dump() | values))

"""ROS parameters made from a `Settings` class."""

from difflib import get_close_matches
from typing import Any, get_args, get_origin

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import ParameterException
from rclpy.node import Node

from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.rclpy_internals import parameter_overrides
from nonverbal_common.settings import S, Settings


def declare_settings(node: Node, group: type[S]) -> S:
    """Declare a parameter per setting, and return the settings that the node was started with."""
    values = {}
    for name, field in group.model_fields.items():
        default = list(field.default) if isinstance(field.default, tuple) else field.default
        try:
            value = node.declare_parameter(name, default, _descriptor(group, name)).value
        except ParameterException as error:
            raise NonverbalError(f"{name}: {error.args[0]}") from None
        values[name] = default if value is None else value
    _warn_of_misspellings(node, group)
    return group(**values)


def _warn_of_misspellings(node: Node, group: type[Settings]) -> None:
    """ROS ignores what a node does not declare, so a mistyped limit would silently not hold."""
    for name in parameter_overrides(node) - group.model_fields.keys():
        for meant in get_close_matches(name, group.model_fields, n=1, cutoff=0.85):
            node.get_logger().warning(f"{name} is no parameter, and is ignored: is it {meant}?")


def _descriptor(group: type[Settings], name: str) -> ParameterDescriptor:
    spec = group.specs()[name]
    kind: Any = group.model_fields[name].annotation
    # Dynamic typing lets YAML say 25 for 25.0; the settings class checks the type instead.
    descriptor = ParameterDescriptor(
        description=spec.help, read_only=not spec.live, dynamic_typing=True
    )
    if get_args(kind) and get_origin(kind) is not tuple:
        descriptor.additional_constraints = "one of " + ", ".join(get_args(kind))
    if spec.low is not None and spec.high is not None:
        if kind is int:
            span = IntegerRange(from_value=int(spec.low), to_value=int(spec.high), step=1)
            descriptor.integer_range = [span]
        else:
            span = FloatingPointRange(from_value=float(spec.low), to_value=float(spec.high))
            descriptor.floating_point_range = [span]
    return descriptor

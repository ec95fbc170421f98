"""The shell around every command: flags from settings, and one clear message for a refusal."""

import functools
import importlib
import inspect
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any, get_args, get_origin

import typer

from nonverbal_common.errors import NonverbalError
from nonverbal_common.settings import Settings

EXTRA_FOR_MODULE = {
    "torch": "train",
    "sklearn": "train",
    "joblib": "train",
    "sentence_transformers": "train",
    "matplotlib": "plot",
    "statsmodels": "study",
    "fastapi": "page",
    "uvicorn": "page",
    "psutil": "page",
    "segno": "page",
    "mujoco": "simulation",
    "pydub": "voices",
}


def run(program: str, summary: str, package: str, names: Sequence[str]) -> None:
    """Run a program whose subcommand `name` is `command` in the module `package.name`.

    `command` is a function, or a Typer app for a subcommand with subcommands of its own.
    """
    app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None)
    app.callback(help=summary)(lambda: None)
    asked = [name for name in names if [name] == sys.argv[1:2]]
    logging.basicConfig(format="warning: %(message)s", level=logging.WARNING)
    try:
        for name in asked or names:
            module = "import_" if name == "import" else name.replace("-", "_")
            command = importlib.import_module(f"{package}.{module}").command
            if isinstance(command, typer.Typer):
                app.add_typer(command, name=name)
            else:
                app.command(name)(with_settings_as_flags(command))
        typer.main.get_command(app)(prog_name=program)
    except NonverbalError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
    except ModuleNotFoundError as error:
        sys.exit(f"error: {advice_on_missing(error)}")


def advice_on_missing(error: ModuleNotFoundError) -> str:
    module = (error.name or "").partition(".")[0]
    if extra := EXTRA_FOR_MODULE.get(module):
        return f"this needs {module}: in the project's folder, run pip install '.[{extra}]'"
    if module in ("rclpy", "nonverbal_hri") or module.endswith(("_msgs", "_srvs")):
        return f"this needs ROS 2 ({module} is missing): source the workspace that has it"
    return f"this needs {module}, which is not installed"


def with_settings_as_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Turn each parameter that is a `Settings` class into one flag per setting."""
    signature = inspect.signature(command, eval_str=True)
    groups = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if type(parameter.annotation) is type(Settings)
    }

    @functools.wraps(command)
    def call(_context: typer.Context, **given: Any) -> None:
        for name, group in groups.items():
            values = {key: _parsed(group, key, given.pop(key)) for key in group.specs()}
            # Only what was typed counts as set, so that a file can supply the rest.
            given[name] = group(**{key: values[key] for key in values if _typed(_context, key)})
        command(**given)

    parameters = [p for name, p in signature.parameters.items() if name not in groups]
    parameters += [_flag(group, key) for group in groups.values() for key in group.specs()]
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters.append(inspect.Parameter("_context", keyword, annotation=typer.Context))
    call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return call


def _typed(context: typer.Context, name: str) -> bool:
    source = context.get_parameter_source(name)
    return source is not None and source.name == "COMMANDLINE"


def _is_list(group: type[Settings], name: str) -> bool:
    return get_origin(group.model_fields[name].annotation) is tuple


def _flag(group: type[Settings], name: str) -> inspect.Parameter:
    field, text = group.model_fields[name], group.specs()[name].help
    kind: Any = field.annotation
    default, metavar = field.default, None
    if _is_list(group, name):
        kind, default, metavar = str, ",".join(map(str, default)), "A,B,..."
    elif choices := get_args(kind):
        kind, metavar = str, "|".join(choices)
    option = typer.Option(help=text, metavar=metavar, show_default=default != "")
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option]
    )


def _parsed(group: type[Settings], name: str, value: Any) -> Any:
    if _is_list(group, name):
        return tuple(item.strip() for item in value.split(",")) if value else ()
    return value

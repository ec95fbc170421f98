"""`force-language calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from force_language.cli.options import Config, Namespace
from force_language.ros.settings import ListeningSettings
from nonverbal_common.errors import NonverbalError
from nonverbal_common.parameter_files import with_parameters
from nonverbal_common.storage import checked_name


def command(
    name: Annotated[str, typer.Argument(help="The profile's name. One of that name is replaced.")],
    settings: ListeningSettings,
    dataset: Annotated[
        Path | None, typer.Option(help="Take the pushes from this data set, with no ROS.")
    ] = None,
    participant: Annotated[
        str,
        typer.Option(help="Whose pushes, if the data set has several people.", show_default=False),
    ] = "",
    config: Config = None,
    namespace: Namespace = "",
) -> None:
    """Make a person's profile from a dozen prompted pushes, or from a data set."""
    checked_name(name)
    if participant and dataset is None:
        raise NonverbalError("--participant needs --dataset")
    from force_language.models.calibration import calibrate, save_calibration
    from force_language.models.translator import load_model
    from force_language.training.prompting import prompted_trials, trials_of

    model = load_model()
    if dataset is not None:
        trials = trials_of(participant, dataset)
    else:
        from force_language.ros.live_person import live_person

        settings = with_parameters(settings, config, "force_to_phrase", namespace)
        with live_person(settings, namespace) as person:
            trials = prompted_trials(name, person)
    calibration = calibrate(model, trials)
    path = save_calibration(name, calibration)
    print(f"{calibration.summary}\nSaved as {path}. To use it, set `person` to {name}.")

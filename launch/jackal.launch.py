"""A Clearpath Jackal, on Humble or Jazzy."""

from nonverbal_common.ros.launching import CONFIG, suite


def generate_launch_description():
    return suite(params_file=CONFIG / "jackal.yaml", monitor="true")

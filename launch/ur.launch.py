"""A Universal Robots arm."""

from nonverbal_common.ros.launching import CONFIG, suite


def generate_launch_description():
    return suite(params_file=CONFIG / "ur.yaml")

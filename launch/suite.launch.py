"""Start the suite, or some of it. Each robot's launch file is this one with its parameter file."""

from nonverbal_common.ros.launching import suite


def generate_launch_description():
    return suite()

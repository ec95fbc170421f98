"""Setuptools' backend, which also asks pip for the ROS toolchain where that can work."""

import os
import platform
import shutil
import sys
import sysconfig
from pathlib import Path

from setuptools import build_meta
from setuptools.build_meta import *  # noqa: F403


def can_build_with_ros_wheels() -> bool:
    has_own_ros = "ROS_DISTRO" in os.environ  # there colcon builds the messages
    return (
        not has_own_ros
        and (sys.platform, platform.machine()) == ("linux", "x86_64")
        and platform.libc_ver()[0] == "glibc"
        and sys.version_info < (3, 14)
        and all(map(shutil.which, ("c++", "cmake", "make")))
        and Path(sysconfig.get_path("include"), "Python.h").exists()
    )


def get_requires_for_build_wheel(config_settings=None):
    requirements = build_meta.get_requires_for_build_wheel(config_settings)
    if can_build_with_ros_wheels():
        for name in ("ros.txt", "ros-build.txt"):
            lines = Path("requirements", name).read_text().splitlines()
            requirements += [line for line in lines if not line.startswith("#")]
    return requirements

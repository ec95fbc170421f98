"""pip's route. Where the ROS toolchain is at hand, the wheel also gets what colcon would install.

Without it the wheel is pure Python: the commands, the page and the Python API, but no nodes.
"""

import shutil
import sys
from importlib.metadata import PackageNotFoundError
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
sys.path.insert(0, str(ROOT / "tools"))
import ros_build  # noqa: E402


class BuildRosParts(build_ext):
    def run(self):
        if self.editable_mode:  # `make` builds them in place
            return
        scratch = Path(self.build_temp).resolve()
        prefix = scratch / "prefix"
        shutil.rmtree(scratch, ignore_errors=True)  # it names the last build's toolchain
        try:
            ros_build.build(ROOT, scratch / "suite", prefix)
            ros_build.build(ROOT / "tools" / "tf2_msgs", scratch / "tf2_msgs", prefix)
        except (RuntimeError, OSError) as error:
            self.warn(f"installing without the ROS nodes: {error}")
            return
        (site,) = prefix.glob("**/*-packages")
        unwanted = shutil.ignore_patterns("*.egg-info", "__pycache__", "*.c")
        shutil.copytree(site, self.build_lib, dirs_exist_ok=True, ignore=unwanted)
        self.distribution.data_files[:] = [
            (str(file.parent.relative_to(prefix)), [str(file)])
            for file in prefix.rglob("*")
            if file.is_file() and site not in file.parents
        ]

    def get_outputs(self):
        return []

    def get_output_mapping(self):
        return {}


def ros_parts():
    try:
        ros_build.toolchain_prefix()
    except PackageNotFoundError:
        return {}
    return {
        "ext_modules": [Extension("nonverbal_hri", [])],
        "cmdclass": {"build_ext": BuildRosParts},
        "data_files": [],
    }


# The extras are here, not in pyproject.toml, because one of them is read from a file.
EXTRAS = {
    "plot": ["matplotlib>=3.5"],
    "page": ["fastapi>=0.110", "psutil>=5.9", "segno>=1.5", "uvicorn>=0.27"],
    "simulation": ["mujoco>=3.3"],
    "study": ["nonverbal-hri[plot,page]", "statsmodels>=0.14"],
    "train": [
        "nonverbal-hri[plot]",
        "torch>=2.4",
        "joblib>=1.5",
        "scikit-learn>=1.2",
        "sentence-transformers>=3",
        "threadpoolctl>=3",
    ],
    "voices": ["pydub>=0.25", "audioop-lts; python_version >= '3.13'"],
    "ros": (ROOT / "requirements" / "ros.txt").read_text(),
}

setup(extras_require=EXTRAS, **ros_parts())

"""The simulated base behind the real pipeline and guide, in simulated time and without ROS."""

from collections import deque
from collections.abc import Callable

import numpy as np

from force_language.describing.settings import PipelineSettings
from force_language.models.translator import load_model
from force_language.motion.guidance import Guide, GuideSettings
from force_language.pipeline import Pipeline, Utterance
from force_language.samples import Samples
from force_language.simulation.robot import GRIP, PERIOD, SimulatedRobot
from nonverbal_common.arrays import Array

WARM_UP = 2.5  # s, for the filter to learn the bias and for the guide to arm


class ClosedLoop:
    def __init__(self, robot: SimulatedRobot, delay: float = 0.0) -> None:
        """`delay` is the seconds that a velocity takes to reach the wheels."""
        self.robot, self.guide = robot, Guide(GuideSettings(), robot.time)
        self.said: list[Utterance] = []
        self.sensing = True
        """Clear it to cut the guide off from the person's wrench."""
        self._pipeline = Pipeline(load_model(), PipelineSettings(grip=GRIP))
        self._link = deque([np.zeros(4)] * round(delay / PERIOD))
        self.run(WARM_UP)

    def run(self, seconds: float, push: Callable[[float], float] = lambda _: 0.0) -> Array:
        """Rows of the commanded speed and rate of turn, and the true x and y.

        `push` gives the forward force on the grip at each time from now.
        """
        robot, rows = self.robot, []
        for step in range(round(seconds / PERIOD)):
            robot.push[0] = push(step * PERIOD)
            reading, now = robot.step()[None], np.array([robot.time])
            said = self._pipeline.feed(Samples(now, now, reading[:, :3], reading[:, 3:]))
            self.said += said
            if any(utterance.description.kind == "double tap" for utterance in said):
                self.guide.stop("a double tap", robot.time)
            for wrench in self._pipeline.human_wrench.wrench if self.sensing else ():
                self.guide.feel(wrench, robot.time)
            twist = self.guide.step(robot.time)
            self._link.append(twist)
            robot.drive(*self._link.popleft()[[0, 3]])
            rows.append((twist[0], twist[3], *robot.pose[:2]))
        return np.array(rows)

"""Commanded against measured motion: is the base driving, blocked, or parked?"""

import math
from typing import Any

from audio_expression.states.settings import MonitorSettings

SETTLE = 1.5  # s for which a change must last to count
CLEAR_DISTANCE = 0.5  # m; further than Nav2 backs up in a recovery
FOLLOWING = 0.2  # of the commanded speed, below which the base is not following
SMOOTHING = 0.4  # s; about one step of a trot
STALE_AFTER = 1.2  # s; `ros2 topic pub` sends once a second
TURN_RADIUS = 0.5  # m; puts turning and driving on one scale


class DwellTimer:
    """How long something has been true without a break."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def update(self, holds: bool, elapsed: float) -> None:
        self.seconds = self.seconds + elapsed if holds else 0.0


class VelocityFilter:
    """One source's velocity, smoothed with its sign, so that shaking on the spot is not travel."""

    def __init__(self) -> None:
        self._smoothed = [0.0, 0.0, 0.0]
        self._updated_at = -math.inf

    def update(self, twist: Any, now: float) -> None:
        velocity = (twist.linear.x, twist.linear.y, twist.angular.z * TURN_RADIUS)
        if not all(abs(part) < 1000 for part in velocity):  # NaN fails this too
            return
        if self.speed(now) is None:
            self._smoothed, self._updated_at = [0.0, 0.0, 0.0], now
        kept = math.exp((self._updated_at - now) / SMOOTHING)
        self._smoothed = [
            new + kept * (old - new) for old, new in zip(self._smoothed, velocity, strict=True)
        ]
        self._updated_at = now

    def speed(self, now: float) -> float | None:
        """In m/s, or None where the source has fallen silent."""
        return math.hypot(*self._smoothed) if now - self._updated_at <= STALE_AFTER else None

    @property
    def ground_speed(self) -> float:
        """In m/s, turning aside."""
        return math.hypot(*self._smoothed[:2])


class Drive:
    def __init__(self) -> None:
        self.commanded, self.measured = VelocityFilter(), VelocityFilter()
        self.reset()

    def reset(self) -> None:
        """Start afresh: the goal has ended, or the e-stop is pressed."""
        self.stuck = False
        self.driving = DwellTimer()
        self._travelled = 0.0
        self._moving, self._blocked, self._stalled, self._parked = (DwellTimer() for _ in range(4))

    def step(self, now: float, elapsed: float, has_goal: bool, settings: MonitorSettings) -> None:
        setpoint, measured = self.commanded.speed(now) or 0.0, self.measured.speed(now)
        commanded = setpoint >= settings.min_speed
        enough = FOLLOWING * setpoint if commanded else settings.min_speed
        # Without odometry the robot neither moves nor stands: nothing is known of it.
        moves = measured is not None and measured >= enough
        stands = measured is not None and measured < enough
        self.driving.update(commanded and moves, elapsed)
        self._moving.update(moves, elapsed)
        self._blocked.update(commanded and stands, elapsed)
        under_way = self._moving.seconds >= SETTLE
        # A twitch adds nothing to the time stood still, and does not start it anew either.
        is_held_up = has_goal and measured is not None and not under_way
        self._stalled.update(is_held_up, elapsed if stands else 0.0)
        self._parked.update(not commanded and not has_goal, elapsed)
        self._travelled = self._travelled + self.measured.ground_speed * elapsed if moves else 0.0

        # On its way to a goal, a robot that spins or backs up is only trying to get free.
        is_free = under_way and (not has_goal or self._travelled >= CLEAR_DISTANCE)
        if is_free or self._parked.seconds >= SETTLE:
            self.stuck = False
        elif (
            self._blocked.seconds >= settings.stuck_after
            or self._stalled.seconds >= settings.stalled_after
        ):
            self.stuck = True

"""The goals of one navigation action, followed through its status messages."""

from collections.abc import Mapping
from enum import IntEnum


class GoalStatus(IntEnum):
    """The values of action_msgs/GoalStatus."""

    ACCEPTED = 1
    EXECUTING = 2
    CANCELING = 3
    SUCCEEDED = 4
    CANCELED = 5
    ABORTED = 6


UNFINISHED = (GoalStatus.ACCEPTED, GoalStatus.EXECUTING, GoalStatus.CANCELING)


class Goals:
    def __init__(self) -> None:
        self._statuses: Mapping[bytes, int] | None = None

    @property
    def active(self) -> bool:
        return any(status in UNFINISHED for status in (self._statuses or {}).values())

    def update(self, statuses: Mapping[bytes, int]) -> int | None:
        """Take every goal's status, oldest first. Gives the outcome of one that has just ended."""
        before, self._statuses = self._statuses, statuses
        if before is None:  # the topic is latched: these goals ended before the start
            return None
        ended = [
            status
            for goal, status in statuses.items()
            if status not in UNFINISHED and before.get(goal) != status
        ]
        return ended[-1] if ended else None

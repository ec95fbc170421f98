"""When the admittance law may move the robot. Time is passed in, and must never step back."""

import math
from enum import Enum

import numpy as np

from force_language.motion.admittance import Admittance, AdmittanceSettings, effort_of
from force_language.motion.intent import LoadDetector, PushGate
from force_language.motion.playback import AS_FORCE
from nonverbal_common.arrays import Array
from nonverbal_common.settings import setting
from nonverbal_common.topic_names import Topic, TopicOrNone

HANDS_OFF = 1.0  # s
LET_GO = 0.3  # s without force; a swinging load passes through zero sooner
LOST_AFTER = 0.5  # s of silence, after which an input does not simply carry on
MAX_AGE = 0.25  # s between a stamp and the clock
MAX_WRENCH = 1e6  # keeps the arithmetic finite


class GuideSettings(AdmittanceSettings):
    frame: str = setting("base_link", "The robot's frame. A wrench in any other is refused.")
    cmd_vel_topic: Topic = setting("cmd_vel", "Where the velocity is sent.")
    stamped: bool = setting(False, "Send TwistStamped in place of Twist.")
    estop_topic: TopicOrNone = setting(
        "emergency_stop", "The e-stop's topic. Empty runs without one."
    )
    hold_topic: TopicOrNone = setting(
        "", "An optional button: a Bool that repeats true at 5 Hz or more while held."
    )
    handle_behind: bool = setting(
        False, "The handle is behind the base's centre, so a push left turns it right."
    )
    timeout: float = setting(
        0.15, "Silence that brakes it. Lower is safer.", unit="s", within=(0.03, LOST_AFTER)
    )


class State(Enum):
    BLOCKED = "blocked"  # by the e-stop or the button
    STOPPED = "stopped"  # until hands have been off for a second
    READY = "ready"
    MOVING = "moving"


class WrenchInput:
    """The newest usable wrench of one topic."""

    def __init__(self, name: str, settings: GuideSettings) -> None:
        self.name, self._settings = name, settings
        self.wrench: Array = np.zeros(6)
        self.heard_at: float | None = None
        """None before the first wrench, and once the input is lost."""
        self.interrupted = False
        """The present push began before a stop, so it is ignored until it has ended."""
        self.fault, self.fault_at = "", -math.inf

    @property
    def active(self) -> bool:
        return math.hypot(*self.wrench * AS_FORCE) > self._settings.deadband

    def accept(self, wrench: Array, now: float, frame: str, age: float) -> bool:
        if fault := self._fault(wrench, frame, age):
            self.fault, self.fault_at = f"{self.name} {fault}", now
            return False
        self.wrench, self.heard_at = np.clip(wrench, -MAX_WRENCH, MAX_WRENCH), now
        self.interrupted &= self.active
        return True

    def silence(self, now: float) -> float:
        return 0.0 if self.heard_at is None else now - self.heard_at

    def _fault(self, wrench: Array, frame: str, age: float) -> str:
        own = self._settings.frame
        if not np.isfinite(wrench).all():
            return "is not a finite number"
        if frame and not f"/{frame}".endswith(f"/{own}"):  # Spot's frames carry its name
            return f"is in the frame {frame!r}, not {own!r}: give every node the same frame"
        if abs(age) > MAX_AGE:
            return "is stamped far from this clock: the link is slow, or the clocks differ"
        return ""


class Guide:
    """Give it what arrives, and call `step` for each velocity to send."""

    def __init__(self, settings: GuideSettings, now: float = 0.0) -> None:
        self.settings, self.law = settings, Admittance(settings)
        self.last_stop = "it has just started"
        self._person = WrenchInput("human_wrench", settings)
        self._word = WrenchInput("wrench_command", settings)
        self._gate, self._load = PushGate(settings, settings.timeout), LoadDetector(settings)
        self._push: Array = np.zeros(4)
        self._armed = False
        self._blocked = ""
        self._stepped_at = self._touched_at = now

    @property
    def state(self) -> State:
        if self._blocked:
            return State.BLOCKED
        if not self._armed:
            return State.STOPPED
        return State.MOVING if self.law.velocity.any() else State.READY

    @property
    def pushed(self) -> bool:
        return bool(self._push.any())

    def blocked_by(self, now: float) -> str:
        """What keeps the robot from following a push or a word, or nothing."""
        if self._blocked:
            return self._blocked
        for source in (self._person, self._word):
            if now - source.fault_at < HANDS_OFF:
                return source.fault
        if not self._armed:
            return "it was stopped, and waits for a second with hands off"
        if self._load.waiting:
            return "this force could be a load or a slope: push harder, or let go"
        if self._word.interrupted and self._word.heard_at is not None:
            return "this request began before the last stop had cleared: give it again"
        if self._person.heard_at is None:
            return "nothing arrives on human_wrench, so no touch is felt"
        return ""

    def feel(self, wrench: Array, now: float, frame: str = "", age: float = 0.0) -> None:
        """The person's force and torque, measured `age` seconds ago."""
        person = self._person
        usable = person.accept(wrench, now, frame, age)
        if person.active or not usable:
            self._touched_at = now
        if not usable:
            if person.heard_at is None:  # no good sample lately: nobody could hold a word back
                self.stop(person.fault, now)
            return
        if person.interrupted and self._armed:
            self.stop("human_wrench came back in mid-push", now)
        wrench = person.wrench
        if self.settings.handle_behind and self.settings.drive == "differential":
            wrench = wrench * [1, -1, 1, 1, 1, 1]
        self._push = self._gate.update(
            effort_of(wrench, self.settings.drive), self._speed, now - age
        )

    def command(self, wrench: Array, now: float, frame: str = "", age: float = 0.0) -> None:
        """A phrase's force and torque."""
        self._word.accept(wrench, now, frame, age)

    def stop(self, cause: str, now: float) -> None:
        """Brake, and wait for hands off and a new touch or word."""
        self._armed, self.last_stop, self._touched_at = False, cause, now
        for source in (self._person, self._word):
            source.interrupted = source.active

    def halt(self, cause: str, now: float) -> None:
        """A stop with no braking: the next velocity is zero."""
        self.stop(cause, now)
        self.law.halt()

    def step(self, now: float, *, interlock: str = "", button: str = "") -> Array:
        """x, y, z and yaw velocity. `interlock` and `button` say why each forbids motion, if so."""
        elapsed, self._stepped_at = now - self._stepped_at, now
        self._blocked = interlock or button
        if interlock or elapsed > LOST_AFTER:
            self.halt(interlock or "this node was frozen", now)
        elif button and self._speed:  # only once, as the hand that presses it may hold the handle
            self.halt(button, now)
        self._check_inputs(now)
        if now - self._touched_at >= HANDS_OFF:
            self._armed = True
            self.law.relax()
        if self._armed and not self._blocked:
            self.law.step(self._effort(now, elapsed), elapsed)
        else:
            self._word.interrupted = self._word.active
            self.law.step(np.zeros(4), elapsed)
        if self.law.unstable and self._armed:
            self.stop("it kept shaking", now)
        return self.law.twist

    @property
    def _speed(self) -> float:
        return math.hypot(*self.law.velocity)

    def _check_inputs(self, now: float) -> None:
        in_use = self._person.active or (self._word.active and not self._word.interrupted)
        for source in (self._person, self._word):
            if source.silence(now) > LOST_AFTER:
                source.heard_at = None
                if source.active or (in_use and source is self._person):
                    self.stop(f"{source.name} fell silent", now)

    def _effort(self, now: float, elapsed: float) -> Array:
        person, word, timeout = self._person, self._word, self.settings.timeout
        speaking = word.active and not word.interrupted
        if person.silence(now) > timeout or (speaking and word.silence(now) > timeout):
            return np.zeros(4)
        push = np.zeros(4) if person.interrupted else self._push
        if now - self._touched_at > LET_GO:
            self._load.reset()
        else:
            self._load.update(push, self.law.velocity, elapsed)
        effort = np.zeros(4) if self._load.waiting else push
        return effort + effort_of(word.wrench, self.settings.drive) if speaking else effort

"""The Spot CAM's speaker, through the services of Spot's driver.

The CAM stores clips by name and plays them. It can neither loop nor stop, so the player repeats a
sound itself, and a clip that has begun is heard to its end before the next.
"""

import time
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from spot_msgs.srv import LoadSound, PlaySound

from audio_expression.playback.output import Clip, Output, WavFolder
from nonverbal_common.errors import NonverbalError
from nonverbal_common.ros.node import SuiteNode

DISCOVERY_SECONDS, ANSWER_SECONDS = 2.0, 10.0
PREFIX = "nonverbal_hri_"
"""Keeps our clips apart from the lab's own on the CAM."""


class SpotCam(Output):
    """Made on the node's thread. The player calls `open`, and again after every failure."""

    name = "Spot CAM"

    def __init__(self, node: SuiteNode, folder: Path) -> None:
        self._node, self._folder = node, folder
        self._load = node.create_client(LoadSound, "load_sound")
        self._play = node.create_client(PlaySound, "play_sound")
        self._busy_until = 0.0

    def open(self) -> "SpotCam":
        """The driver offers its services with no CAM too, so only a clip played proves one."""
        self._play.wait_for_service(DISCOVERY_SECONDS)
        self._files = WavFolder(self._folder)
        self.play(Clip("silence", np.zeros(self.rate // 100, np.float32)), 1.0, Event())
        return self

    def prepare(self, clip: Clip) -> None:
        if not self._files.holds(clip):
            self._files.prepare(clip)
            self._call(self._load, name=PREFIX + clip.name, wav_path=str(self._files.path(clip)))

    def play(self, clip: Clip, volume: float, cancelled: Event) -> float:
        self.prepare(clip)
        cancelled.wait(self._busy_until - time.monotonic())
        began = time.monotonic()
        if volume and not cancelled.is_set():  # Spot's SDK takes a gain of 0 as none given
            self._call(self._play, name=PREFIX + clip.name, volume_multiplier=float(volume))
            self._busy_until = began + len(clip.samples) / self.rate
        return began

    def rest(self, needed: Event) -> None:
        self._check_offered(self._play)

    def _check_offered(self, client: Any) -> None:
        if self._node.stopped or not client.service_is_ready():
            service = self._node.resolve_service_name(client.srv_name)
            raise NonverbalError(f"nobody offers {service}: is Spot's driver running there?")

    def _call(self, client: Any, **fields: Any) -> None:
        self._check_offered(client)
        answered = Event()
        future = client.call_async(client.srv_type.Request(**fields))
        future.add_done_callback(lambda _: answered.set())
        deadline = time.monotonic() + ANSWER_SECONDS
        try:
            while not answered.wait(0.2):
                self._check_offered(client)
                if time.monotonic() > deadline:
                    raise NonverbalError(f"Spot's driver does not answer {client.srv_name}")
        finally:
            client.remove_pending_request(future)
        if not future.result().success:
            raise NonverbalError(
                f"Spot's driver refused {client.srv_name}: {future.result().message}"
            )

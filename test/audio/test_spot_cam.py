"""Sound through the Spot CAM, against a stand-in that serves the driver's own service types."""

import time
import wave

import numpy as np
import pytest
from nonverbal_hri.srv import StartLearning

from support.listening import recognise
from support.sound_node import SoundNode, vocabulary_file

services = pytest.importorskip("spot_msgs.srv", reason="needs spot_msgs, which `make test` builds")


class Driver:
    """Like the real one, it opens the file itself, and offers its services with no CAM too."""

    def __init__(self, ros, has_cam=True):
        self.has_cam, self.stored, self.played = has_cam, {}, []
        self.servers = [
            ros.node.create_service(services.LoadSound, "load_sound", self.load),
            ros.node.create_service(services.PlaySound, "play_sound", self.play),
        ]

    def load(self, request, response):
        if self.has_cam:
            with wave.open(request.wav_path) as file:
                self.stored[request.name] = np.frombuffer(file.readframes(10**7), np.int16) / 2**15
        return self.reply(response, self.has_cam)

    def play(self, request, response):
        known = self.has_cam and request.name in self.stored
        if known and self.stored[request.name].any():
            heard = recognise(self.stored[request.name], "spot")
            self.played.append((time.monotonic(), heard, request.volume_multiplier))
        return self.reply(response, known)

    def reply(self, response, success):
        response.success, response.message = success, "Success" if success else "no CAM here"
        return response


def test_the_node_repeats_a_sound_itself_and_never_plays_one_over_another(ros, tmp_path):
    driver = Driver(ros)
    node = SoundNode(
        ros, output="spot_cam", voice="spot", volume=0.5, vocabulary=vocabulary_file(tmp_path)
    )
    node.say("idle")
    node.until(state="idle", audible=True)
    start = time.monotonic()  # a call can be noticed late, so each is timed from here
    node.say("stuck")
    ros.until(lambda: len(driver.played) > 1)
    node.say("accomplished")
    ros.until(lambda: driver.played[-1][1] == (300, 2, "up"))
    times, sounds, volumes = zip(*driver.played, strict=True)
    assert set(sounds[:-1]) == {(300, 4, "down")}
    loop_starts = start + np.arange(len(times) - 1) * 8 * 60 / 300
    clip_seconds = len(driver.stored["nonverbal_hri_stuck"]) / 48_000
    assert (np.array(times) >= [*loop_starts, loop_starts[-1] + clip_seconds]).all()
    assert set(volumes) == {0.5}
    assert all(name.startswith("nonverbal_hri_") for name in driver.stored)


def test_a_lesson_waits_for_the_driver_and_its_cam(ros, tmp_path):
    node = SoundNode(ros, output="spot_cam", voice="spot", vocabulary=vocabulary_file(tmp_path))
    ros.until(lambda: "nobody offers /load_sound" in node.status.message)
    driver = Driver(ros, has_cam=False)
    ros.until(lambda: "no CAM here" in node.status.message)
    assert not node.call(StartLearning, "start_learning").success

    driver.has_cam = True
    node.until(audible=True)
    assert node.call(StartLearning, "start_learning").success
    question = node.question()
    ros.until(lambda: driver.played)
    assert driver.played[0][1] == (question.sound.bpm, question.sound.bpl, question.sound.bend)

    for server in driver.servers:
        ros.node.destroy_service(server)
    ros.until(lambda: not node.questions[-1].id)
    restarted = Driver(ros)  # whose CAM has forgotten every clip
    ros.until(lambda: restarted.played)
    assert node.answer(node.question(after=question)).success

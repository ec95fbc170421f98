"""A sound card for real PortAudio: a private PulseAudio with one null sink, which is recorded."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

RATE = 48_000
AUDIBLE, SILENT = 0.002, 0.0001
TAKES = 4
# Sleeps 10 ms at a time on one core, and says when it was held up for most of the speaker's buffer.
WITNESS = """
import os, sys, time
os.sched_setaffinity(0, [int(sys.argv[1])])
while True:
    before = time.monotonic()
    time.sleep(0.01)
    if time.monotonic() - before > 0.08:
        print("stalled", flush=True)
"""
ALSA_DEVICES = "pcm.default { type pulse }\nctl.default { type pulse }\n"


class Recording:
    """What the sink has played so far, and when each piece of it arrived."""

    def __init__(self, stream, asked_at):
        self._asked_at = asked_at
        self._pieces = []
        self.reader = threading.Thread(target=self._read, args=[stream])
        self.reader.start()

    def _read(self, stream):
        while piece := stream.read1():
            self._pieces.append((time.monotonic(), piece))

    @property
    def samples(self):
        recorded = b"".join(piece for _, piece in self._pieces[:])
        return np.frombuffer(recorded, np.float32, len(recorded) // 4)

    @property
    def sound(self):
        """The samples from the first audible one on."""
        samples = self.samples
        loud = np.flatnonzero(np.abs(samples) > AUDIBLE)
        return samples[loud[0] :] if len(loud) else samples[:0]

    def heard_at(self):
        """When each audible piece arrived, on the monotonic clock."""
        return [
            arrival
            for arrival, piece in self._pieces[:]
            if np.abs(np.frombuffer(piece, np.float32, len(piece) // 4)).max(initial=0) > AUDIBLE
        ]

    def catch_up(self):
        """Wait until it holds all that has been played by now."""
        seconds = time.monotonic() - self._asked_at
        wait_until(lambda: len(self.samples) >= seconds * RATE)

    def ends_in_silence(self, seconds):
        last = self.samples[-round(seconds * RATE) :]
        return len(last) >= round(seconds * RATE) and np.abs(last).max() < SILENT


class Pulse:
    """A process started with `env` sees this server as its only audio device."""

    def __init__(self, folder):
        self.folder = folder
        self.alsa_file = folder / "asound.conf"
        self.alsa_file.write_text(ALSA_DEVICES)
        self.env = {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_COOKIE": str(folder / "cookie"),
            "ALSA_CONFIG_PATH": str(self.alsa_file),
        }
        self.server = None

    def start(self):
        modules = [
            f"module-null-sink sink_name=out rate={RATE} channels=1 format=float32le norewinds=1",
            f"module-native-protocol-unix socket={self.folder}/socket auth-anonymous=1",
            f"module-cli-protocol-unix socket={self.folder}/console",
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no",
                   "--realtime=no", "--high-priority=no", "--disable-shm"]  # fmt: skip
        home = {"HOME": str(self.folder), "XDG_RUNTIME_DIR": str(self.folder)}
        self.server = subprocess.Popen(
            ["pulseaudio", *options, *(f"--load={module}" for module in modules)],
            env=os.environ | self.env | home,
            stderr=subprocess.DEVNULL,
        )
        wait_until(lambda: self.run("pactl", "info").returncode == 0)

    def stop(self):
        """Pull the plug."""
        self.server.kill()
        self.server.wait()

    def freeze(self):
        self.server.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.server.send_signal(signal.SIGCONT)

    def cut_off_players(self):
        """Drop the connection of every program that plays. The server and its sink stay."""
        streams = self.run("pactl", "list", "short", "sink-inputs").stdout.splitlines()
        clients = [stream.split()[2] for stream in streams]
        with socket.socket(socket.AF_UNIX) as console:
            console.connect(f"{self.folder}/console")
            console.sendall("".join(f"kill-client {client}\n" for client in clients).encode())
            console.shutdown(socket.SHUT_WR)
            console.makefile().read()

    def run(self, *command):
        return subprocess.run(command, env=os.environ | self.env, capture_output=True, text=True)

    @contextmanager
    def recording(self, latency_ms=20):
        command = ["parec", "--device=out.monitor", "--format=float32le", f"--rate={RATE}",
                   "--channels=1", f"--latency-msec={latency_ms}"]  # fmt: skip
        asked_at = time.monotonic()
        with subprocess.Popen(command, env=os.environ | self.env, stdout=subprocess.PIPE) as parec:
            recording = Recording(parec.stdout, asked_at)
            try:
                wait_until(lambda: len(recording.samples))
                yield recording
            finally:
                parec.kill()
                recording.reader.join()


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"nothing happened in {timeout} s"
        time.sleep(0.02)
    return outcome


def reports_a_gap(log):
    return "left a gap" in log


@contextmanager
def watching_the_machine():
    """A list that, after the block, holds the stalls that idle processes felt during it.

    They share nothing with the code under test, so no fault of that code can fill it.
    """
    witnesses = [
        subprocess.Popen([sys.executable, "-IS", "-c", WITNESS, str(core)], stdout=subprocess.PIPE)
        for core in sorted(os.sched_getaffinity(0))[:4]
    ]
    stalls = []
    try:
        yield stalls
    finally:
        for witness in witnesses:
            witness.kill()
            stalls += witness.communicate()[0].split()


@contextmanager
def private_pulse():
    with TemporaryDirectory() as folder:  # pytest's folders are too long for a socket's name
        server = Pulse(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()

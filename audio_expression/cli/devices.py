"""`audio-expression devices`."""

from nonverbal_common.errors import NonverbalError


def command() -> None:
    """List the audio outputs. A star marks the system's default."""
    from audio_expression.playback.speaker import list_devices

    devices = list_devices()
    if not devices:
        raise NonverbalError("no audio device was found")
    for device in devices:
        star = "*" if device.is_default else " "
        print(f"{star} {device.number}: {device.name} ({device.rate} Hz)")

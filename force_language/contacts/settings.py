"""What a lab may tune. The rest follows the sensor."""

from nonverbal_common.settings import Settings, setting


class ContactSettings(Settings):
    threshold: float = setting(
        1.0,
        "Force that starts a contact; noise raises it. Raise it if cables or drafts get phrases.",
        unit="N",
        within=(0.05, 1000),
        live=True,
    )
    min_impulse: float = setting(
        0.5,
        "A contact with less net impulse gets no phrase. Raise it to ignore taps.",
        unit="N s",
        within=(0, 1000),
        live=True,
    )
    quiet_time: float = setting(
        0.2,
        "Quiet that ends a push which looks complete. Lower answers sooner.",
        unit="s",
        within=(0.04, 5),
        live=True,
    )
    pause_time: float = setting(
        0.6,
        "Quiet that ends a push which may only be pausing. Raise it if pushes come out in two.",
        unit="s",
        within=(0.04, 5),
        live=True,
    )
    settle_time: float = setting(
        15.0,
        "A force that stays this long is the new rest. Raise it above your longest press.",
        unit="s",
        within=(1, 300),
        live=True,
    )

"""What a lab may tune. The rest is learned."""

from nonverbal_common.settings import Settings, setting


class ContactSettings(Settings):
    filter: str = setting(
        "", "A file from `force-language train-filter`; empty for the shipped filter."
    )
    threshold: float = setting(
        1.0,
        "The least force that starts a contact. Raise it if cables or drafts get phrases.",
        unit="N",
        within=(0.05, 1000),
        live=True,
    )
    min_impulse: float = setting(
        0.0,
        "A stroke with less impulse gets no phrase. Raise it to 0.5 to ignore light taps.",
        unit="N s",
        within=(0, 1000),
        live=True,
    )
    quiet_time: float = setting(
        0.2,
        "The least quiet that ends a contact. Lower answers sooner.",
        unit="s",
        within=(0.04, 5),
        live=True,
    )
    pause_time: float = setting(
        1.0,
        "Quiet that ends a contact even if it seems to be pausing. Lower answers sooner.",
        unit="s",
        within=(0.04, 5),
        live=True,
    )
    settle_time: float = setting(
        120.0,
        "A stroke that lasts this long becomes the bias. Raise it above your longest hold.",
        unit="s",
        within=(1, 600),
        live=True,
    )

import pytest
from hypothesis import HealthCheck, settings

from support.audio import private_pulse

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test sees or touches the user's profiles."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def ros(tmp_path):
    """Real nodes on a free DDS domain. None of them may have printed a traceback by the end."""
    from nonverbal_common.ros.sandbox import sandbox

    with sandbox(tmp_path) as box:
        yield box
    for running in box.running:
        assert "Traceback" not in running.log, running.log


@pytest.fixture
def pulse():
    with private_pulse() as server:
        yield server

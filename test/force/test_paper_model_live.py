"""The node runs one of the paper's networks from its file, as it does the default model."""

from force_language.models.file import write_model
from force_language.models.registry import model_class
from force_language.vocabulary import AXES, Phrase
from support.sensors import Sensor, push, rest, start_describing
from support.trials import simulated_trials


def test_the_node_describes_a_push_with_the_papers_autoencoder(ros, tmp_path):
    trials = simulated_trials([Phrase("quickly", direction) for direction in AXES])
    write_model(model_class("dae_b").fit(trials, steps=100), tmp_path / "dae.safetensors")
    _, phrases = start_describing(ros, model=str(tmp_path / "dae.safetensors"))
    sensor = Sensor(ros).connected()
    for stretch in (rest(), push("left"), rest()):
        sensor.send(stretch)
    (said,) = ros.until(lambda: phrases)
    assert (said.phrase, len(said.latent)) == ("quickly left", 16)

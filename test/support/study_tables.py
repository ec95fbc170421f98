"""The exported tables of an invented study."""

from itertools import product

from audio_expression import STUDY_VOCABULARY, make_learner
from audio_expression.study.simulation.comparison import teach
from audio_expression.study.simulation.listeners import noisy, synthetic_listener
from nonverbal_common.tables import csv_bytes


def write_study_tables(
    folder,
    people,
    vocabulary=STUDY_VOCABULARY,
    learners=("ucb1-uninformed", "bayes"),
    test_both=False,
):
    names = tuple(vocabulary.parameters)
    starting = {name: state.sound for name, state in vocabulary.states.items()}
    answers, values, trials = [], [], []
    for number in range(1, people + 1):
        listener = noisy(synthetic_listener(vocabulary, number))
        order = learners if number % 2 else learners[::-1]
        who = number, f"{order[0]} first"
        tested = {"start": starting}
        for name in order:
            learner = make_learner(name, seed=number, vocabulary=vocabulary)
            teach(learner, listener)
            if test_both or name == order[-1]:
                tested[name] = learner.best()
            for step, answer in enumerate(learner.answers, 1):
                levels = [getattr(answer.sound, parameter) for parameter in names]
                answers.append(
                    (*who, name, step, *levels, answer.state or "none", answer.confidence)
                )
            cells = product(vocabulary.states, product(*vocabulary.parameters.values()))
            for (state, levels), q in zip(cells, learner.scores().flat, strict=True):
                values.append((*who, name, state, *levels, q))
        for name, sounds in tested.items():
            phase = "before" if name == "start" else "after"
            for voice, state in product(("jackal", "spot"), sounds):
                heard = listener.hear(sounds[state])[0] or "none"
                trials.append((*who, phase, voice, state, heard, name))

    folder.mkdir()
    for file, columns, rows in (
        ("answers.csv", ("init", "step", *names, "answer", "confidence"), answers),
        ("final_q.csv", ("init", "state", *names, "q"), values),
        ("recognition.csv", ("phase", "voice", "state", "answer", "init"), trials),
    ):
        (folder / file).write_bytes(csv_bytes(("participant", "order", *columns), rows))
    return folder

"""What `sound_bandit` publishes."""

from dataclasses import asdict

from nonverbal_hri.msg import Question, Sound, SoundStatus

from audio_expression.playback.expression import Expression


def question_message(expression: Expression) -> Question:
    tutor, meanings = expression.tutor, expression.vocabulary.meanings
    if not tutor or not (question := tutor.question):
        return Question()
    return Question(
        id=question.id,
        number=question.number,
        sound=Sound(**asdict(question.sound)),
        states=list(meanings),
        meanings=list(meanings.values()),
        progress=float(tutor.lesson.progress),
    )


def status_message(expression: Expression, problem: str) -> SoundStatus:
    tutor, outcome, meanings = expression.tutor, expression.outcome, expression.vocabulary.meanings
    announced = (expression.announcer.announcements[name] for name in meanings)
    status = SoundStatus(
        state=expression.announcer.state,
        profile=tutor.profile if tutor else expression.profile,
        taught=expression.taught,
        not_learned=list(expression.not_learned),
        unfinished=expression.unfinished,
        learning=tutor is not None,
        muted=expression.muted,
        audible=not expression.player.problem,
        message=problem or expression.silence,
        states=list(meanings),
        meanings=list(meanings.values()),
        sounds=[Sound(**asdict(entry.sound)) for entry in announced if entry],
    )
    if outcome:
        status.outcome = SoundStatus.LEARNED if outcome.trusted else SoundStatus.FAILED
        status.message = f"{outcome.message} {status.message}".strip()
    return status

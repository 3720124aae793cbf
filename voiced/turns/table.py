"""What a remark does in each phase. The first row that fits is taken, and without one nothing happens.

An answer belongs to the question that was being asked when its speaker began. One that lets work go on counts only if
the question had ended by then, since it could be voiced's own echo. One that holds work back counts at once.
"""

from collections.abc import Callable
from typing import NamedTuple

from voiced.brake import Reason, Stop
from voiced.events import Heard
from voiced.turns import moves
from voiced.turns.effects import Adjust, AnswerCard, Ask, Effect, GiveReceipt, Resolve, Respond, Restart
from voiced.turns.remarks import Meaning, Remark
from voiced.turns.routing import APPROVALS, Command
from voiced.turns.state import Floor, Phase, TurnState

# Conditions.


def always(state: TurnState, remark: Remark) -> bool:
    return True


def is_typed(state: TurnState, remark: Remark) -> bool:
    return remark.typist is not None


def is_users(state: TurnState, remark: Remark) -> bool:
    return remark.is_users


def is_invited(state: TurnState, remark: Remark) -> bool:
    return remark.is_invited


def is_woken(state: TurnState, remark: Remark) -> bool:
    return remark.intent.is_woken


def has_floor(state: TurnState, remark: Remark) -> bool:
    return state.floor is not None


def is_typed_at_card(state: TurnState, remark: Remark) -> bool:
    return is_typed(state, remark) and state.cards_waiting > 0


def is_typed_keep(state: TurnState, remark: Remark) -> bool:
    return is_typed(state, remark) and remark.intent.command is Command.KEEP


def can_take_back(state: TurnState, remark: Remark) -> bool:
    return remark.is_users and state.stopped_task is not None and state.now <= state.take_back_until


def replies_to_answer(state: TurnState, remark: Remark) -> bool:
    return remark.is_invited and (state.last_answer_was_question or remark.intent.command is Command.KEEP)


def interrupts_answer(state: TurnState, remark: Remark) -> bool:
    return remark.is_users and state.is_answering


def agrees_to_stop(state: TurnState, remark: Remark) -> bool:
    return remark.intent.command in APPROVALS and (is_typed(state, remark) or _began_at_question(state, remark))


def shouts_again(state: TurnState, remark: Remark) -> bool:
    return remark.is_users and _began_at_question(state, remark)


def declines_to_stop(state: TurnState, remark: Remark) -> bool:
    return remark.intent.command not in APPROVALS and (is_typed(state, remark) or _began_after_question(state, remark))


def answers_approval(state: TurnState, remark: Remark) -> bool:
    if remark.intent.command is Command.NO:
        return _began_at_question(state, remark)
    return remark.is_users and _began_after_question(state, remark)


def _began_at_question(state: TurnState, remark: Remark) -> bool:
    if remark.heard is None or state.floor is None:
        return False
    return state.at_onset(remark.heard.utterance).question == state.floor.question.id


def _began_after_question(state: TurnState, remark: Remark) -> bool:
    if remark.heard is None or not _began_at_question(state, remark):
        return False
    return state.at_onset(remark.heard.utterance).question_was_put


# Moves.


def stop(state: TurnState, remark: Remark) -> list[Effect]:
    """Any request that follows the stop phrase is started after it."""
    request = remark.intent.request
    if remark.typist:
        effects = moves.stop_everything(state, Stop(remark.typist.source))
        if not request:
            effects.append(Respond(state.settings.language.lines.stopped, remark.typist, "stopped"))
    else:
        assert remark.heard
        effects = _stop_aloud(state, remark.heard, is_woken=remark.intent.is_woken)
    return effects + start(state, remark) if request else effects


def _stop_aloud(state: TurnState, heard: Heard, *, is_woken: bool) -> list[Effect]:
    has_receipt = state.is_busy or heard.utterance == state.stopping_utterance
    # A stop that the spotter heard has been obeyed already.
    effects = [] if heard.stop else moves.stop_everything(state, Stop("voice"), heard.utterance)
    guesses = state.guesses_in(heard.utterance)
    if (guesses or is_woken) and not has_receipt:
        effects.append(GiveReceipt(guesses))
    return effects


def stop_as_agreed(state: TurnState, remark: Remark) -> list[Effect]:
    return stop(state, remark) if remark.typist else moves.stop_everything(state, Stop("voice"))


def ask_whether_to_stop(state: TurnState, remark: Remark) -> list[Effect]:
    return moves.pause(state, Reason.UNSURE)


def drop_doubt(state: TurnState, remark: Remark) -> list[Effect]:
    """Any other pause stays."""
    del state.pauses[Reason.UNSURE]
    state.stop_question = None
    return _respond(remark, state.settings.language.lines.very_well)


def pause(state: TurnState, remark: Remark) -> list[Effect]:
    return moves.pause(state, Reason.PAUSE) + _respond(remark, state.settings.language.lines.paused)


def resume(state: TurnState, remark: Remark) -> list[Effect]:
    moves.lift_pauses(state)
    return _respond(remark, state.settings.language.lines.very_well)


def take_back_stop(state: TurnState, remark: Remark) -> list[Effect]:
    assert state.stopped_task
    return [Restart(state.stopped_task, remark.typist)]


def resolve_approval(state: TurnState, remark: Remark) -> list[Effect]:
    assert state.approval
    effect = Resolve(state.approval.id, remark.intent.command)
    state.approval = None
    return [effect]


def answer_card(state: TurnState, remark: Remark) -> list[Effect]:
    assert remark.typist
    assert remark.intent.command
    return [AnswerCard(remark.intent.command, remark.typist)]


def repeat_question(state: TurnState, remark: Remark) -> list[Effect]:
    assert state.floor
    question = state.floor.question
    state.floor = Floor(question)
    return [Ask(question.id, question.text), *_respond(remark, question.text)]


def repeat_answer(state: TurnState, remark: Remark) -> list[Effect]:
    return moves.start(state, state.settings.language.words.repeat[0], remark.typist)


def adjust(state: TurnState, remark: Remark) -> list[Effect]:
    assert remark.intent.command
    return [Adjust(remark.intent.command, remark.typist)]


def start(state: TurnState, remark: Remark) -> list[Effect]:
    assert remark.intent.request
    heard = remark.heard
    # Sound that may hold other people's words must not go to a transcript server.
    if heard and (heard.over_talk or state.settings.router.has_words_before_wake(heard.text)):
        heard = None
    return moves.start(state, remark.intent.request, remark.typist, heard)


def pass_to_agent(state: TurnState, remark: Remark) -> list[Effect]:
    """Such as a yes to "Shall I read on?"."""
    return moves.start(state, remark.words, remark.typist)


def say_nothing_runs(state: TurnState, remark: Remark) -> list[Effect]:
    return _respond(remark, state.settings.language.lines.nothing_running)


def say_nothing_waits(state: TurnState, remark: Remark) -> list[Effect]:
    return _respond(remark, state.settings.language.lines.nothing_waits)


def listen(state: TurnState, remark: Remark) -> list[Effect]:
    assert remark.heard
    return moves.wake(state, remark.heard.utterance)


def _respond(remark: Remark, text: str) -> list[Effect]:
    return [Respond(text, remark.typist)] if remark.typist else []


class Row(NamedTuple):
    meanings: set[Meaning]
    phases: set[Phase]
    condition: Callable[[TurnState, Remark], bool]
    move: Callable[[TurnState, Remark], list[Effect]]


_ANY_PHASE = set(Phase)
_NO_TASK = {Phase.IDLE, Phase.ANNOUNCING}
_TASK = _ANY_PHASE - _NO_TASK
_BUSY = _ANY_PHASE - {Phase.IDLE}
_REPLIES = {Meaning.ANSWER, Meaning.RESUME}

# fmt: off
TABLE = (
    Row({Meaning.STOP},       _ANY_PHASE,                   always,            stop),
    Row({Meaning.MAYBE_STOP}, {Phase.UNSURE},               shouts_again,      stop_as_agreed),
    Row({Meaning.MAYBE_STOP}, _TASK,                        always,            ask_whether_to_stop),
    Row({Meaning.PAUSE},      _TASK,                        always,            pause),
    Row({Meaning.PAUSE},      _NO_TASK,                     is_typed,          say_nothing_runs),
    Row({Meaning.RESUME},     {Phase.PAUSED, Phase.UNSURE}, always,            resume),
    Row({Meaning.RESUME},     _NO_TASK,                     can_take_back,     take_back_stop),
    Row({Meaning.ANSWER},     {Phase.UNSURE},               agrees_to_stop,    stop_as_agreed),
    Row({Meaning.ANSWER},     {Phase.UNSURE},               declines_to_stop,  drop_doubt),
    Row({Meaning.ANSWER},     {Phase.ASKING},               answers_approval,  resolve_approval),
    Row({Meaning.ANSWER},     {Phase.ASKING, Phase.PAUSED}, is_typed_at_card,  answer_card),
    Row({Meaning.ANSWER},     _TASK,                        is_typed_keep,     pass_to_agent),
    Row(_REPLIES,             {Phase.IDLE},                 replies_to_answer, pass_to_agent),
    Row(_REPLIES,             _NO_TASK,                     is_typed,          pass_to_agent),
    Row(_REPLIES,             _TASK,                        is_typed,          say_nothing_waits),
    Row({Meaning.REPEAT},     {Phase.ASKING, Phase.UNSURE}, has_floor,         repeat_question),
    Row({Meaning.REPEAT},     _ANY_PHASE,                   is_invited,        repeat_answer),
    Row({Meaning.REPEAT},     _TASK,                        interrupts_answer, repeat_answer),
    Row({Meaning.ADJUST},     _BUSY,                        is_users,          adjust),
    Row({Meaning.ADJUST},     {Phase.IDLE},                 is_invited,        adjust),
    Row({Meaning.REQUEST},    _ANY_PHASE,                   always,            start),
    Row(set(Meaning),         _ANY_PHASE,                   is_woken,          listen),
)
# fmt: on


def row_for(state: TurnState, remark: Remark) -> Row | None:
    fitting = (row for row in TABLE if remark.meaning in row.meanings and state.phase in row.phases)
    return next((row for row in fitting if row.condition(state, remark)), None)

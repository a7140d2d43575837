"""The forms."""

from bot.views.actions import Action, Verb
from bot.views.modes import mode_line, ranked_modes
from bot.views.posts import Field, Form
from bot.views.votes import labels
from engine.record import ballots
from engine.record.events import PersonAsked
from engine.record.options import LONGEST_QUESTION
from engine.record.state import Debate
from engine.text.words import Words
from jobs.service import LONGEST_REASON, Offer


def question(say: Words, offer: Offer, action: Action, initial: str = "") -> Form:
    modes = {mode.name: f"{mode.name}: {mode_line(say, mode, offer)}" for mode in ranked_modes(offer.lineup)}
    typed = Field(
        "question", say("form.question"), initial=initial, hint=say("form.examples"), longest=LONGEST_QUESTION
    )
    return Form(action, say("form.new"), [typed, Field("mode", say("form.mode"), "choice", modes, optional=True)])


def context(say: Words, debate: Debate) -> Form:
    kinds = {kind: say(f"form.{kind}") for kind in ("fact", "constraint", "option")}
    fields = [Field("text", say("form.context")), Field("kind", say("form.kind"), "choice", kinds, "fact")]
    return Form(Action(Verb.CONTEXT, debate.id), say("button.context"), fields)


def rewording(say: Words, debate: Debate) -> Form:
    fields = [
        Field("question", say("form.question"), initial=debate.question, longest=LONGEST_QUESTION),
        _options(say, debate.options.choices, optional=True),
    ]
    return Form(Action(Verb.REWORD, debate.id), say("button.reword"), fields)


def correction(say: Words, debate: Debate) -> Form:
    assert debate.brief
    assumed = "\n".join(debate.brief.assumptions)
    fields = [
        _options(say, debate.brief.choices),
        Field("text", say("brief.assumed"), initial=assumed, hint=say("form.assumptions"), optional=True),
    ]
    return Form(Action(Verb.CORRECT, debate.id), say("button.correct"), fields)


def _options(say: Words, options: list[str], *, optional: bool = False) -> Field:
    return Field(
        "options", say("brief.options"), initial="\n".join(options), hint=say("form.options"), optional=optional
    )


def result(say: Words, debate: Debate) -> Form:
    tests = {claim.id: f"{claim.id} {claim.test}" for claim in debate.claims.values() if claim.test}
    fields = [
        Field("claim", say("check.test"), "choice", dict(list(tests.items())[-25:])),
        Field("text", say("form.result")),
    ]
    return Form(Action(Verb.RESULT, debate.id), say("button.result"), fields)


def answer(say: Words, debate: Debate, asked: PersonAsked) -> Form:
    options = {str(index): option for index, option in enumerate(asked.options[:25])}
    field = Field("answer", say("button.answer"), asked.form, options, hint=say.text(asked.question))
    return Form(Action(Verb.ANSWER, debate.id, asked.key), say("button.answer"), [field])


def ballot(say: Words, debate: Debate, ballot: ballots.Ballot) -> Form:
    fields = [
        Field("choice", say("vote.title"), "choice", labels(say, ballot), hint=say.text(ballot.question)),
        Field("reason", say("form.reason"), optional=True, longest=LONGEST_REASON),
    ]
    return Form(Action(Verb.BALLOT, debate.id, ballot.id), say("vote.title"), fields)


def settle(say: Words, debate: Debate, undecided: bool) -> Form:
    options = {choice: say.text(label) for choice, label in ballots.ballots(debate)[-1].choices.items()}
    choice = [Field("choice", say("outcome.title"), "choice", options)] if undecided else []
    sentence = Field("text", say("button.sentence"), optional=undecided, longest=LONGEST_REASON)
    return Form(Action(Verb.SETTLE, debate.id), say("outcome.title"), [*choice, sentence])


def text(say: Words, debate: Debate, verb: Verb) -> Form:
    """One box, for the action `verb`."""
    return Form(Action(verb, debate.id), say(f"button.{verb}"), [Field("text", say(f"form.{verb}"))])

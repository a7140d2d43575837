"""The forms that a debate's buttons open."""

from typing import get_args

from bot.views.actions import Action, Verb
from bot.views.modes import mode_line, offered_modes
from bot.views.posts import Field, Form
from bot.views.votes import labels
from engine.record import ballots
from engine.record.decision import Decision
from engine.record.events import PersonAsked, Progress, VoteCast
from engine.record.options import LONGEST_QUESTION
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.words import Words
from jobs.service import LONGEST_REASON, Offer


def question(say: Words, offer: Offer, action: Action, initial: str = "") -> Form:
    modes = {mode.name: f"{mode.name}: {mode_line(say, mode, offer)}" for mode in offered_modes(offer)}
    typed = Field(
        "question", say("form.question"), initial=initial, hint=say("form.examples"), longest=LONGEST_QUESTION
    )
    mode = Field("mode", say("form.mode"), "choice", modes, optional=True)
    return Form(action, say("form.new"), [typed, mode, _whom(say)], say("readers.question"))


def _whom(say: Words) -> Field:
    return Field("ask", say("form.informants"), "people", hint=say("form.informants_hint"), optional=True)


def context(say: Words, debate: Debate) -> Form:
    kinds = {kind: say(f"form.{kind}") for kind in ("fact", "constraint", "option")}
    fields = [
        Field("text", say("form.context"), optional=True),
        Field("kind", say("form.kind"), "choice", kinds, "fact"),
        Field("files", say("form.files"), "files", hint=say("form.files_hint"), optional=True),
    ]
    return Form(Action(Verb.CONTEXT, debate.id), say("button.context"), fields, _named(say, debate))


def rewording(say: Words, debate: Debate) -> Form:
    fields = [
        Field("question", say("form.question"), initial=debate.question, longest=LONGEST_QUESTION),
        _options(say, debate.options.choices, optional=True),
    ]
    return Form(Action(Verb.REWORD, debate.id), say("button.reword"), fields, say("readers.question"))


def correction(say: Words, debate: Debate) -> Form:
    assert debate.brief
    assumed = "\n".join(debate.brief.assumptions)
    fields = [
        _options(say, debate.brief.choices),
        Field("text", say("brief.assumed"), initial=assumed, hint=say("form.assumptions"), optional=True),
    ]
    action = Action(Verb.CORRECT, debate.id, str(len(debate.brief.changes)))
    return Form(action, say("button.correct"), fields, _named(say, debate))


def _named(say: Words, debate: Debate) -> str:
    """Says that what is typed is shown with its writer's name, even if the vote is anonymous."""
    return " ".join([say("readers.named"), *([say("readers.not_anonymous")] if debate.options.anonymous else [])])


def _with_the_vote(say: Words, debate: Debate) -> str:
    told = say("readers.anonymous_vote" if debate.options.anonymous else "readers.vote")
    return f"{say('readers.hidden')} {told}" if debate.options.hidden else told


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
    return Form(Action(Verb.RESULT, debate.id), say("button.result"), fields, _named(say, debate))


def answer(say: Words, debate: Debate, asked: PersonAsked) -> Form:
    options = {str(index): option for index, option in enumerate(asked.options[:25])}
    field = Field("answer", say("button.answer"), asked.form, options, hint=say.text(asked.question))
    return Form(Action(Verb.ANSWER, debate.id, asked.key), say("button.answer"), [field], _named(say, debate))


def ballot(say: Words, debate: Debate, ballot: ballots.Ballot, mine: VoteCast | None) -> Form:
    """Builds the form for a vote with a comment, filled with the person's present vote."""
    question = say.text(ballot.question)
    choices = {choice: label for choice, label in labels(say, ballot).items() if choice not in ballot.off}
    chosen = mine.choice if mine and mine.choice in choices else ""
    fields = [Field("choice", say("vote.title"), "choice", choices, chosen, question)]
    if mine and mine.condition:
        fields.append(_condition(say, mine, optional=True))
    fields.append(_reason(say, mine))
    return Form(Action(Verb.BALLOT, debate.id, ballot.id), say("vote.title"), fields, _with_the_vote(say, debate))


def yes_if(say: Words, debate: Debate, ballot: ballots.Ballot, mine: VoteCast | None) -> Form:
    options = {choice: label for choice, label in labels(say, ballot).items() if choice in ballot.options}
    chosen = mine.choice if mine and mine.choice in options else next(iter(ballot.stances), "")
    fields = [Field("choice", say("form.yes_to"), "choice", options, chosen), _condition(say, mine, optional=False)]
    fields.append(_reason(say, mine))
    return Form(Action(Verb.YES_IF, debate.id), say("button.yes_if"), fields, _with_the_vote(say, debate))


def _condition(say: Words, mine: VoteCast | None, *, optional: bool) -> Field:
    written = mine.condition if mine else ""
    return Field("condition", say("form.condition"), initial=written, optional=optional, longest=LONGEST_REASON)


def _reason(say: Words, mine: VoteCast | None) -> Field:
    written = mine.reason if mine else ""
    return Field("reason", say("form.reason"), initial=written, optional=True, longest=LONGEST_REASON)


def assign(say: Words, debate: Debate, decided: Decision) -> Form:
    due = day_of(decided.due) if decided.due else ""
    fields = [
        Field("owner", say("form.owner"), "person", initial=decided.owner.id, optional=True),
        Field("date", say("form.date"), "line", {}, due, say("form.dates"), optional=True, longest=60),
    ]
    return Form(Action(Verb.ASSIGN, debate.id), say("button.assign"), fields, say("readers.channel"))


def review(say: Words, debate: Debate, decided: Decision) -> Form:
    answers = {progress: say(f"progress.{progress}") for progress in get_args(Progress)}
    fields = [
        Field("progress", say("after.done"), "choice", answers, decided.review.progress if decided.review else ""),
        Field("text", say("form.went"), optional=True, longest=LONGEST_REASON),
    ]
    return Form(Action(Verb.REVIEW, debate.id), say("button.review"), fields, _named(say, debate))


def settle(say: Words, debate: Debate, undecided: bool) -> Form:
    last = ballots.ballots(debate)[-1]
    options = {choice: label for choice, label in labels(say, last).items() if choice in last.offered}
    choice = [Field("choice", say("outcome.title"), "choice", options)] if undecided else []
    outcome = ballots.outcome(debate)
    label = say("form.why" if outcome and outcome.course and outcome.overruled else "button.sentence")
    sentence = Field("text", label, optional=undecided, longest=LONGEST_REASON)
    return Form(Action(Verb.SETTLE, debate.id), say("outcome.title"), [*choice, sentence], _named(say, debate))


def text(say: Words, debate: Debate, verb: Verb) -> Form:
    """Builds a form with one text box, for the action `verb`."""
    readers = say("readers.channel") if verb is Verb.EXTEND else _named(say, debate)
    fields = [Field("text", say(f"form.{verb}")), *([_whom(say)] if verb is Verb.REOPEN else [])]
    return Form(Action(verb, debate.id), say(f"button.{verb}"), fields, readers)

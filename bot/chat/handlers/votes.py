"""The buttons and forms that cast a vote, or close, extend or settle the vote."""

from bot.chat.handlers.clicks import Click, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.outcome import closed_post, confirm_close, foreseen, undone_post
from bot.views.posts import Post, Reply
from bot.views.votes import voted_post
from engine.record import ballots
from engine.record.state import Debate
from engine.text.parts import moment, part
from engine.text.words import Refusal
from jobs.service import duration


@on_debate(Verb.VOTE)
async def vote(click: Click, debate: Debate) -> Reply:
    ballot = click.service.votes.open_ballot(debate, click.action.subject)
    replaced = await click.service.votes.cast(click.actor, debate, ballot.id, click.action.choice)
    return _voted(click, debate, ballot, replaced)


@on_debate(Verb.BALLOT)
async def fill_in_ballot(click: Click, debate: Debate) -> Reply:
    ballot = click.service.votes.open_ballot(debate, click.action.subject)
    if click.values is None:
        return forms.ballot(click.say, debate, ballot, ballots.vote_of(debate, click.actor.person, ballot.id))
    return await _vote_by_form(click, debate, ballot)


@on_debate(Verb.YES_IF)
async def vote_with_a_condition(click: Click, debate: Debate) -> Reply:
    ballot = click.service.votes.open_ballot(debate, ballots.DECISION)
    if click.values is None:
        return forms.yes_if(click.say, debate, ballot, ballots.vote_of(debate, click.actor.person))
    if not click.field("condition").strip():
        raise Refusal("refusal.no_text")
    return await _vote_by_form(click, debate, ballot)


async def _vote_by_form(click: Click, debate: Debate, ballot: ballots.Ballot) -> Post:
    replaced = await click.service.votes.cast(
        click.actor, debate, ballot.id, click.field("choice"), click.field("reason"), click.field("condition")
    )
    return _voted(click, debate, ballot, replaced)


def _voted(click: Click, debate: Debate, ballot: ballots.Ballot, replaced: list[str]) -> Post:
    cast = ballots.vote_of(debate, click.actor.person, ballot.id)
    if cast is None:  # an erasure has rewritten the journal meanwhile
        raise Refusal("refusal.rewritten")
    return voted_post(click.say, debate, ballot, cast, replaced)


@on_debate(Verb.REVISE)
async def revise(click: Click, debate: Debate) -> Reply:
    await click.service.votes.revise(click.actor, debate)
    return click.told("told.revising")


@on_debate(Verb.CLOSE)
async def ask_before_closing(click: Click, debate: Debate) -> Reply:
    click.service.votes.require_may_close(click.actor, debate)
    return confirm_close(click.say, debate)


@on_debate(Verb.CLOSE_NOW)
async def close_vote(click: Click, debate: Debate) -> Reply:
    click.service.votes.require_may_close(click.actor, debate)
    if click.action.subject != foreseen(debate):
        asked_again = confirm_close(click.say, debate)
        same_outcome = click.action.subject.partition(":")[0] == foreseen(debate).partition(":")[0]
        why = click.say("close.news" if same_outcome else "close.changed")
        return Post([part("text", why), *asked_again.parts], asked_again.buttons)
    await click.service.votes.close(click.actor, debate)
    return closed_post(click.say, debate)


@on_debate(Verb.RUN_OFF)
async def run_off(click: Click, debate: Debate) -> Reply:
    await click.service.votes.run_off(click.actor, debate, click.action.subject.split(","))
    return click.told("told.run_off", when=moment(debate.deadline))


@on_debate(Verb.UNDO_CLOSE)
async def undo_close(click: Click, debate: Debate) -> Reply:
    await click.service.votes.undo_close(click.actor, debate)
    return undone_post(click.say, debate)


@on_debate(Verb.EXTEND)
async def extend_vote(click: Click, debate: Debate) -> Reply:
    click.service.votes.require_may_extend(click.actor, debate)
    if click.values is None:
        return forms.text(click.say, debate, Verb.EXTEND)
    await click.service.votes.extend(click.actor, debate, duration(click.field("text")))
    return click.told("told.extended", when=moment(debate.deadline))


@on_debate(Verb.SETTLE)
async def settle(click: Click, debate: Debate) -> Reply:
    click.service.votes.require_may_settle(click.actor, debate)
    if click.values is None:
        outcome = ballots.outcome(debate)
        return forms.settle(click.say, debate, undecided=not (outcome and outcome.choice))
    await click.service.votes.settle(click.actor, debate, click.field("choice"), click.field("text"))
    return None

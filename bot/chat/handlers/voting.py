"""The vote, and what follows it."""

from bot.chat.handlers.clicks import Click, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.posts import Post, Reply
from bot.views.votes import labels
from engine.record import ballots
from engine.record.state import Debate
from engine.text.parts import moment
from jobs.service import duration


@on_debate(Verb.VOTE)
async def vote(click: Click, debate: Debate) -> Reply:
    return await _cast_vote(click, debate, click.action.choice)


@on_debate(Verb.BALLOT)
async def fill_in_ballot(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.ballot(click.say, debate, click.service.voting.open_ballot(debate, click.action.subject))
    return await _cast_vote(click, debate, click.field("choice"), click.field("reason"))


async def _cast_vote(click: Click, debate: Debate, choice: str, reason: str = "") -> Post:
    ballot = click.service.voting.open_ballot(debate, click.action.subject)
    await click.service.voting.vote(click.actor, debate, ballot.id, choice, reason)
    return click.told("told.voted", choice=labels(click.say, ballot)[choice])


@on_debate(Verb.REVISE)
async def revise(click: Click, debate: Debate) -> Reply:
    await click.service.voting.revise(click.actor, debate)
    return click.told("told.revising")


@on_debate(Verb.CLOSE)
async def close_vote(click: Click, debate: Debate) -> None:
    await click.service.voting.close(click.actor, debate)


@on_debate(Verb.EXTEND)
async def extend_vote(click: Click, debate: Debate) -> Reply:
    click.service.voting.require_may_extend(click.actor, debate)
    if click.values is None:
        return forms.text(click.say, debate, Verb.EXTEND)
    await click.service.voting.extend(click.actor, debate, duration(click.field("text")))
    return click.told("told.extended", when=moment(debate.deadline))


@on_debate(Verb.SETTLE)
async def settle(click: Click, debate: Debate) -> Reply:
    click.service.voting.require_may_settle(click.actor, debate)
    if click.values is None:
        outcome = ballots.outcome(debate)
        return forms.settle(click.say, debate, undecided=not (outcome and outcome.choice))
    await click.service.voting.settle(click.actor, debate, click.field("choice"), click.field("text"))
    return None


@on_debate(Verb.REAFFIRM)
async def reaffirm(click: Click, debate: Debate) -> None:
    await click.service.steering.reaffirm(click.actor, debate)

"""The buttons that search past decisions, or set a decision's owner and date, review it or supersede another."""

from typing import get_args

from bot.chat import subcommands
from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views import forms
from bot.views.actions import Action, Verb
from bot.views.outcome import pasteable
from bot.views.posts import Button, Post, Reply
from bot.views.reviews import progress_buttons, reopen_button
from engine.record import events as ev
from engine.record.state import Debate
from engine.text.dates import day_of
from engine.text.words import Refusal


@on_debate(Verb.ASSIGN)
async def assign(click: Click, debate: Debate) -> Reply:
    decisions = click.service.decisions
    if click.values is None:
        return forms.assign(click.say, debate, decisions.decision_for(click.actor, debate))
    decided = await decisions.assign(click.actor, debate, click.person("owner"), click.field("date"))
    if decided.due is None:
        return click.told("told.owned", name=str(decided.owner))
    return click.told("told.assigned", name=str(decided.owner), date=day_of(decided.due))


@on_debate(Verb.REVIEW)
async def review(click: Click, debate: Debate) -> Reply:
    decisions = click.service.decisions
    say = click.say
    progress = click.action.subject or click.field("progress")
    if not progress:
        return forms.review(say, debate, decisions.decision_for(click.actor, debate))
    await decisions.review(click.actor, debate, progress, click.field("text"))
    buttons = [Button(say("button.note"), Action(Verb.REVIEW, debate.id))]
    if progress in ("early", "not_done"):
        buttons.append(Button(say("button.later"), Action(Verb.ASSIGN, debate.id)))
    return Post(click.told("told.reviewed", progress=say(f"progress.{progress}")).parts, buttons)


@on_debate(Verb.PREMISE)
async def check_premises(click: Click, debate: Debate) -> Reply:
    failed = click.action.subject
    await click.service.decisions.check_premises(click.actor, debate, failed)
    if failed:
        return Post(click.told("told.premise_failed").parts, [reopen_button(debate, failed)])
    return Post(click.told("told.premise_holds").parts, progress_buttons(debate))


@on_debate(Verb.SUMMARY)
async def summarise(click: Click, debate: Debate) -> Reply:
    if debate.phase != "decided":
        raise Refusal(f"phase.{debate.phase}")
    return pasteable(await click.actor.alone.view_of(debate), await click.service.debates.link(debate))


@on(Verb.SAME)
@on_debate(Verb.SUPERSEDE)
async def answer_for_earlier(click: Click, debate: Debate) -> Reply:
    answers: dict[str, ev.Answer] = {each: each for each in get_args(ev.Answer)}
    answer = answers.get(click.action.choice, "same")
    await click.service.decisions.answer_for_earlier(click.actor, debate, answer, click.action.subject)
    return click.told(f"told.{answer}")


@on_debate(Verb.REAFFIRM)
async def reaffirm(click: Click, debate: Debate) -> None:
    await click.service.decisions.reaffirm(click.actor, debate)


@on(Verb.LOOK_UP)
async def search_the_record(click: Click) -> Reply:
    writer = click.actor.acting_in(click.action.subject)
    proposal = await click.service.drafts.find(writer, click.action.target)
    return await subcommands.what_was_decided(click.service, writer, proposal.question)

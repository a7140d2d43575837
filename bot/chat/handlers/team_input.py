"""The buttons and forms that add context to a debate, correct its brief, or ask it a follow-up question."""

from bot.chat.handlers.clicks import Click, on_debate
from bot.views import forms
from bot.views.actions import Verb
from bot.views.drafts import reading_notes
from bot.views.erasure import withdraw_button
from bot.views.posts import Post, Reply
from engine.record import events as ev
from engine.record.state import Debate

_KINDS: dict[str, ev.ContextKind] = {"constraint": "constraint", "option": "option"}


@on_debate(Verb.CONTEXT)
async def add_context(click: Click, debate: Debate) -> Reply:
    team_input = click.service.team_input
    team_input.require_open_to_context(debate)
    if click.values is None:
        return forms.context(click.say, debate)
    kind = _KINDS.get(click.field("kind"), "fact")
    files = await team_input.read_files(click.actor, debate, click.files("files"), click.download)
    told = click.told(await team_input.add_context(click.actor, debate, click.field("text"), kind, files=files))
    return Post([*told.parts, *reading_notes(click.say, files.read)], [withdraw_button(click.say, debate)])


@on_debate(Verb.PROPOSE)
async def propose(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.PROPOSE)
    return click.told(await click.service.team_input.add_context(click.actor, debate, click.field("text"), "option"))


@on_debate(Verb.RESULT)
async def report_result(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.result(click.say, debate)
    text = click.field("text")
    claim = click.field("claim")
    return click.told(await click.service.team_input.add_context(click.actor, debate, text, "result", claim))


@on_debate(Verb.CORRECT)
async def correct_brief(click: Click, debate: Debate) -> Reply:
    team_input = click.service.team_input
    team_input.require_may_correct(click.actor, debate)
    if click.values is None:
        return forms.correction(click.say, debate)
    options = click.field("options")
    assumptions = click.field("text")
    seen = int(click.action.subject)
    return click.told(await team_input.correct_brief(click.actor, debate, options, assumptions, seen))


@on_debate(Verb.WEIGH)
async def weigh_again(click: Click, debate: Debate) -> Reply:
    await click.service.team_input.weigh_again(click.actor, debate)
    return click.told("told.weighing")


@on_debate(Verb.ASK)
async def ask_follow_up(click: Click, debate: Debate) -> Reply:
    if click.values is None:
        return forms.text(click.say, debate, Verb.ASK)
    await click.service.team_input.ask_follow_up(click.actor, debate, click.field("text"))
    return click.told("told.asked")

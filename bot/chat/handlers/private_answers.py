"""The buttons and forms with which people answer in private, approve their wording, or ask someone else."""

from functools import partial

from bot.chat import mentions, private_answers
from bot.chat.handlers.clicks import Click, on, on_debate
from bot.views import private_answers as views
from bot.views.actions import Verb
from bot.views.posts import Post, Reply
from engine.record.state import Debate


@on_debate(Verb.PRIVATE)
async def answer(click: Click, debate: Debate) -> Reply:
    answers = click.service.private_answers
    if click.values is None:
        await answers.require_may_answer(click.actor, debate)
        follow_up = ""
        if click.action.subject:
            follow_up = (await answers.shown(click.actor, debate, click.action.subject)).follow_up
        return views.answer_form(click.say, await click.actor.alone.view_of(debate), follow_up)
    worded = await answers.word(click.actor, debate, click.field("text"), click.files("files"))
    assert worded
    return views.wording_post(click.say, debate, worded)


@on_debate(Verb.WHICH)
async def answer_this_one(click: Click, debate: Debate) -> Reply:
    reader = click.readers(click.actor)
    seen = await reader.read(await reader.again(click.action.subject), None)
    return await private_answers.worded(click.service, click.actor, debate, seen, surely=True)


@on(Verb.NEITHER)
async def answer_none(click: Click) -> Reply:
    """Routes a direct message that turned out to answer no debate."""

    async def never_aloud(post: Post) -> None:
        pass

    reader = click.readers(click.actor)
    message = await reader.again(click.action.subject)
    seen = await reader.read(message)
    gather = partial(reader.around, message, seen, itself=False)
    mention = mentions.Mention(seen.words, seen.people, seen.brings_more, True, gather, never_aloud)
    return await mentions.answer(click.service, click.actor, mention, click.download)


@on_debate(Verb.CHANGE)
async def change(click: Click, debate: Debate) -> Reply:
    answers = click.service.private_answers
    if click.values is None:
        return views.wording_form(click.say, debate, await answers.shown(click.actor, debate, click.action.subject))
    worded = await answers.change(click.actor, debate, click.action.subject, click.field("text"))
    return views.wording_post(click.say, debate, worded)


@on_debate(Verb.FILES)
async def switch_files(click: Click, debate: Debate) -> Reply:
    worded = await click.service.private_answers.switch_files(click.actor, debate, click.action.subject)
    return views.wording_post(click.say, debate, worded)


@on_debate(Verb.SHARE)
async def share_unnamed(click: Click, debate: Debate) -> Reply:
    return await _share(click, debate, named=False)


@on_debate(Verb.SIGN)
async def share_named(click: Click, debate: Debate) -> Reply:
    return await _share(click, debate, named=True)


async def _share(click: Click, debate: Debate, *, named: bool) -> Reply:
    answers = click.service.private_answers
    await answers.approve(click.actor, debate, click.action.subject, named=named, download=click.download)
    return views.shared_post(click.say, debate, named=named)


@on_debate(Verb.DROP)
async def drop(click: Click, debate: Debate) -> Reply:
    await click.service.private_answers.shown(click.actor, debate, click.action.subject)
    await click.service.private_answers.decline(click.actor, debate)
    return click.told("private.dropped")


@on_debate(Verb.DONT_KNOW)
async def decline(click: Click, debate: Debate) -> Reply:
    await click.service.private_answers.decline(click.actor, debate)
    return click.told("private.declined")


@on_debate(Verb.PASS_ON)
async def pass_on(click: Click, debate: Debate) -> Reply:
    return await _ask_another(click, debate, instead=True)


@on_debate(Verb.ASK_THEM)
async def ask_them(click: Click, debate: Debate) -> Reply:
    return await _ask_another(click, debate, instead=False)


async def _ask_another(click: Click, debate: Debate, *, instead: bool) -> Reply:
    answers = click.service.private_answers
    person = click.person("person")
    if person is None:
        answers.require_may_ask(click.actor, debate)
        return views.person_form(click.say, click.action)
    await answers.ask_another(click.actor, debate, person, instead=instead)
    return click.told("private.passed_on", name=str(person))


@on_debate(Verb.TAKE)
async def show_first_take(click: Click, debate: Debate) -> Reply:
    seen = await click.actor.alone.view_of(debate)
    return views.first_take_post(click.say, seen, click.service.private_answers.first_take(click.actor, seen))


@on_debate(Verb.GO_AHEAD)
async def go_ahead(click: Click, debate: Debate) -> None:
    await click.service.private_answers.go_on(click.actor, debate)

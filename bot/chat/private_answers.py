"""Takes a direct message as an answer, if a debate has put questions to its writer."""

from bot.chat import debates, subcommands
from bot.chat.messages import Seen
from bot.views.posts import Post, in_workspace
from bot.views.private_answers import which_debate, wording_post
from bot.views.words import words_for
from engine.record.state import Debate
from engine.text.parts import part
from engine.text.plain import fold
from jobs.service import Actor, Service


async def answer(service: Service, actor: Actor, seen: Seen) -> Post | None:
    """Answers a direct message with its wording, or asks which debate it is for. None if it is no answer."""
    is_a_command = fold(seen.words) in (*subcommands.SUBCOMMANDS, *debates.HELP)
    if is_a_command or not (seen.words or seen.files):
        return None
    waiting = await service.private_answers.waiting_on(actor)
    if len(waiting) > 1:
        return which_debate(words_for(actor.person), waiting, f"{seen.id}/{seen.thread}")
    if not waiting:
        return None
    there = actor.acting_in(waiting[0].workspace)
    await service.access.require_admitted(there)
    return await worded(service, there, waiting[0], seen, surely=False)


async def worded(service: Service, actor: Actor, debate: Debate, seen: Seen, *, surely: bool) -> Post | None:
    """Has the writer's own words worded. What the message forwards or links to is other people's, and is left out."""
    found = await service.private_answers.word(actor, debate, seen.words, seen.files, surely=surely)
    if found is None:
        return None
    say = words_for(actor.person)
    post = wording_post(say, debate, found)
    if seen.quoted or seen.links:
        post.parts.append(part("note", say("private.unread")))
    return in_workspace(post, debate.workspace)

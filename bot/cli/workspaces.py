"""A command's workspace, and the way to the others when what it looks for is there."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.app import bootstrap
from bot.local.user import local_actor
from bot.settings.settings import Settings, SettingsError
from bot.terminal.screen import Screen
from bot.views.words import words_for
from engine.text.words import Refusal
from jobs.service import Actor, Service

MOST_NAMED = 20


@asynccontextmanager
async def in_workspace(settings: Settings, workspace: str) -> AsyncIterator[tuple[Service, Actor]]:
    actor = local_actor(workspace)
    async with bootstrap.service(settings) as service:
        try:
            yield service, actor
        except Refusal as refusal:
            if refusal.key == "refusal.no_debate":
                debate_id, say = str(refusal.values["id"]), words_for(actor.person)
                if holders := await service.workspaces.others(actor, holding=debate_id):
                    raise SettingsError(say("terminal.is_elsewhere", id=debate_id, name=holders[0])) from None
            raise


async def name_the_others(service: Service, actor: Actor) -> None:
    if names := await service.workspaces.others(actor):
        if len(names) > MOST_NAMED:
            names = [*names[:MOST_NAMED], "…"]
        Screen(stderr=True).tell(words_for(actor.person)("terminal.elsewhere", names=names, name=names[0]))

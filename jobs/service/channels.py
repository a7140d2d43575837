"""A channel's settings: its modes, who picks one, and whether Moot listens, searches or suggests debates there."""

from engine.modes import all_modes, find_mode, require
from engine.record.events import Opened
from engine.text.plain import fold
from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service import rules
from jobs.service.actor import Actor
from jobs.storage.channels import ChannelSettings


class ModeNotAllowed(Refusal):
    def __init__(self, mode: str, allowed: list[str]) -> None:
        super().__init__("refusal.mode_not_allowed", mode=mode, modes=allowed)
        self.allowed = allowed


def require_allowed(settings: ChannelSettings, mode: str) -> None:
    if not settings.allows(mode):
        raise ModeNotAllowed(mode, settings.modes)


class ChannelControls:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def settings_of(self, workspace: str, channel: str) -> ChannelSettings:
        return await self._runtime.channels.settings(workspace, channel)

    async def settings(self, actor: Actor) -> ChannelSettings:
        """The settings where the actor is. A thread has those of its channel."""
        return await self.settings_of(actor.workspace, actor.home)

    def require_may_change(self, actor: Actor) -> None:
        rules.require_admin_here(self._runtime.policy, actor)

    async def change_settings(self, actor: Actor, settings: ChannelSettings) -> None:
        """Saves a channel's settings, if the configured models can run the modes that they name."""
        self.require_may_change(actor)
        allowed = [find_mode(name) for name in settings.modes]
        lineup = self._runtime.lineup(Opened(question="", workspace=actor.workspace))
        if allowed and not any(mode.can_run(lineup) for mode in allowed):
            require(allowed[0], lineup)
        if settings.default_mode:
            if not settings.allows(settings.default_mode):
                raise Refusal("refusal.default_not_allowed", mode=settings.default_mode)
            require(find_mode(settings.default_mode), lineup)
        if len(allowed) == len(all_modes()):
            settings = settings.model_copy(update={"modes": []})  # a mode that comes later is allowed too
        await self._runtime.channels.keep_settings(actor.workspace, actor.home, settings)

    async def switch_suggestions(self, actor: Actor, typed: str) -> bool:
        """Turns suggestions `on` or `off` in this channel, and returns whether they are on."""
        rules.require_admin_here(self._runtime.policy, actor)
        if fold(typed) not in ("on", "off"):
            raise Refusal("refusal.choice", choices="on, off")
        wanted = fold(typed) == "on"
        if wanted and not await actor.brings_bot(actor.channel):
            raise Refusal("refusal.not_listening")
        await self._runtime.workspaces.set_suggestions(actor.workspace, actor.channel, wanted)
        return wanted

"""Whether a person wants direct messages."""

from engine.text.words import Refusal
from jobs.runtime import Runtime
from jobs.service.actor import Actor
from jobs.storage import keys, muted


class DirectMessages:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def are_off(self, actor: Actor) -> bool:
        return await muted.is_muted(self._runtime.connection, actor.workspace, actor.person.id)

    async def switch(self, actor: Actor, workspace: str, *, wanted: bool) -> None:
        """The workspace is named, because a click in a direct message need not come from it."""
        if keys.platform_of(workspace) != keys.platform_of(actor.workspace):
            raise Refusal("refusal.old_button")
        await muted.switch(self._runtime.connection, workspace, actor.person.id, muted=not wanted)

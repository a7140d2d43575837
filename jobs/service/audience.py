"""What everyone in a channel may be shown. Nobody learns through a debate what they could not see there."""

from jobs.service.actor import Actor


class Audience:
    """Of the actor's channel, for one request. The platform is asked only when something hangs on its answer."""

    def __init__(self, actor: Actor) -> None:
        self._actor = actor
        self._only_members: bool | None = None
        self._public: dict[str, bool] = {}

    async def is_only_members(self) -> bool:
        if self._only_members is None:
            self._only_members = await self._actor.channels.has_only_members(self._actor.channel)
        return self._only_members

    async def sees(self, channel: str) -> bool:
        if channel in (self._actor.channel, self._actor.home):
            return True
        if not await self.is_only_members():
            return False
        if channel not in self._public:
            self._public[channel] = await self._actor.channels.is_public(channel)
        return self._public[channel]

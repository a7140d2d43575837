"""Discord's gateway."""

import asyncio
import itertools

from aiohttp import web

from tests.standins.discord_payloads import APPLICATION, BOT

TOKEN = "discord-token"
MESSAGE_CONTENT = 1 << 15
PRIVILEGED = 1 << 1 | 1 << 8 | MESSAGE_CONTENT


class Gateway:
    """The half of the stand-in that pushes events."""

    def __init__(self):
        super().__init__()
        self.socket, self.intents, self.connections, self.privileged_allowed = None, 0, 0, False
        self.reachable, self.turned_away, self.resumable = True, 0, False
        self._sequence = itertools.count(1)
        self._last_sent = None

    @property
    def gateway_url(self):
        return f"ws{self.url.removeprefix('http')}/gateway"

    async def dispatch(self, name, data):
        """With a latency, the event travels while its sender goes on."""
        if self.latency:
            self._last_sent = asyncio.create_task(self._send_after(self._last_sent, name, data))
        else:
            await self._send(name, data)

    async def _send_after(self, earlier, name, data):
        await self.travel()
        if earlier:
            await asyncio.wait([earlier])
        await self._send(name, data)

    async def _send(self, name, data):
        if self.socket is not None:
            await self.socket.send_json({"op": 0, "t": name, "s": next(self._sequence), "d": data})

    async def cut_off(self):
        """Until `reachable` is set again."""
        self.reachable = False
        await self.socket.close(code=4000)

    async def serve_gateway(self, request):
        if not self.reachable:
            self.turned_away += 1
            return web.Response(status=502)
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        async for frame in socket:
            match frame.json():
                case {"op": 1}:
                    await socket.send_json({"op": 11})
                case {"op": 2, "d": identify}:
                    await self._identify(socket, identify)
                case {"op": 8, "d": {"guild_id": guild, "user_ids": users, "nonce": nonce}}:  # it needs no intent
                    self.require(len(users) <= 100, "too many members are asked for")
                    team = self.teams[str(guild)]
                    members = [team.member(user) for user in map(str, users) if user in team.members]
                    chunk = {"guild_id": team.id, "members": members, "chunk_index": 0, "chunk_count": 1}
                    await self.travel()
                    await self.dispatch("GUILD_MEMBERS_CHUNK", chunk | {"nonce": nonce})
                case {"op": 6} if self.resumable:
                    self.socket = socket
                    await self.dispatch("RESUMED", {})
                case {"op": 6}:
                    await socket.send_json({"op": 9, "d": False})
        self.socket = None if self.socket is socket else self.socket
        return socket

    async def _identify(self, socket, identify):
        if identify["token"] != TOKEN:
            await socket.close(code=4004)
            return
        if identify["intents"] & PRIVILEGED and not self.privileged_allowed:
            await socket.close(code=4014)
            return
        self.socket, self.intents, self.connections = socket, identify["intents"], self.connections + 1
        guilds = [{"id": guild, "unavailable": True} for guild in self.teams]
        ready = {"user": BOT, "guilds": guilds, "session_id": "s", "resume_gateway_url": self.gateway_url}
        await self.dispatch("READY", ready | {"application": {"id": APPLICATION, "flags": 0}})
        for team in list(self.teams.values()):
            await self.dispatch("GUILD_CREATE", team.guild())

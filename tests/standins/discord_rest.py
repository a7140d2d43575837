"""How Discord's REST API takes a request and words its answer, whatever the route."""

import inspect
import json
import re
from dataclasses import dataclass, field
from functools import partial

from aiohttp import web

from tests.standins import discord_spec
from tests.standins.chat import Refused
from tests.standins.discord_gateway import TOKEN
from tests.standins.loopback import hang_up

BASE = "/api/v10"
NAMES = {50035: "Invalid Form Body", 200000: "Message was blocked by automatic moderation"}
MOST_BYTES = 10 * 2**20
# The reference gives no route's own limit, so reading has the bot's. Told of none, discord.py sends one at a time.
READING = {"X-RateLimit-Limit": "50", "X-RateLimit-Remaining": "49", "X-RateLimit-Reset-After": "1"}


class Problem(Exception):
    """`at` is the path of the field at fault. `wait` is for a 429."""

    def __init__(self, status, code=0, *, at=None, wait=0.5):
        self.status, self.code, self.at, self.wait = status, code, at, wait

    def response(self):
        body, headers = {"code": self.code, "message": NAMES.get(self.code, "Refused")}, {}
        if self.status == 429:
            body |= {"retry_after": self.wait, "global": False}
            headers = {"Retry-After": str(int(self.wait) + 1), "X-RateLimit-Scope": "user"}
        if self.at is not None:
            body["errors"] = {"_errors": [{"code": "BASE_TYPE_INVALID", "message": "It quotes what was sent."}]}
            for name in reversed(self.at):
                body["errors"] = {str(name): body["errors"]}
        return _json(body, self.status, headers)


class NotIndexed(Problem):
    def __init__(self):
        super().__init__(202, 110000)

    def response(self):
        body = {"message": "Index not yet available. Try again later", "documents_indexed": 0, "retry_after": 0}
        return _json(body | {"code": self.code}, self.status)


@dataclass
class Call:
    method: str
    route: str
    ids: dict
    query: dict
    body: dict = None
    files: dict = field(default_factory=dict)


def route(method, path, status=200):
    """The path is written as in the OpenAPI document. The handler takes the call, and the ids in the path."""

    def mark(handler):
        handler.route = (method, path, status)
        return handler

    return mark


def _json(data, status, headers=()):
    headers = {"Content-Type": "application/json", "Via": "1.1 google", **dict(headers)}
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)


class Rest:
    def __init__(self):
        super().__init__()
        self.calls = []
        self.before_call = []  # each takes a call, and may wait or raise a Problem
        self.checks_its_answers = False  # against the OpenAPI document, which is too slow for a test of load

    def rest_routes(self):
        handlers = [getattr(self, name) for name, each in inspect.getmembers(type(self)) if hasattr(each, "route")]
        known = [web.route(each.route[0], BASE + each.route[1], partial(self._serve, each)) for each in handlers]
        return [*known, web.route("*", BASE + "/{rest:.*}", self._unknown)]

    def called(self, method, ending):
        return [each for each in self.calls if each.method == method and each.route.endswith(ending)]

    async def _unknown(self, request):
        self.violations.append(f"no such route: {request.method} {request.path}")
        return Problem(404).response()

    async def _serve(self, handler, request):
        method, path, status = handler.route
        call = Call(method, path, dict(request.match_info), dict(request.query))
        if "channel_id" in call.query:  # the one parameter that is repeated
            call.query["channel_id"] = request.query.getall("channel_id")
        try:
            await self._read(request, call)
            if not path.startswith(("/interactions", "/webhooks")):
                if request.headers.get("Authorization") != f"Bot {TOKEN}":
                    raise Problem(401)
                if self.over_rate("global", 50, 50):
                    raise Problem(429)
            for hook in list(self.before_call):
                if inspect.isawaitable(waiting := hook(call)):
                    await waiting
            answer = await handler(call, *call.ids.values())
            if self.checks_its_answers:
                discord_spec.check_response(method, path, status, answer)
        except discord_spec.Invalid as invalid:
            self.violations.append(f"{method} {path}: {invalid}")
            return Problem(400, 50035, at=invalid.path).response()
        except Refused as refusal:
            return hang_up(request) if str(refusal) == "lose the answer" else Problem(400, 50035, at=()).response()
        except Problem as problem:
            return problem.response()
        return web.Response(status=204) if status == 204 else _json(answer, status, READING if method == "GET" else ())

    async def _read(self, request, call):
        parts = {}
        if request.content_type == discord_spec.MULTIPART:
            parts = dict(await request.post())
            call.body = json.loads(parts.pop("payload_json"))
            self.require(all(re.fullmatch(r"files\[\d]", name) for name in parts), "a part is not a file")
            listed = {f"files[{each['id']}]" for each in call.body.get("attachments", ())}
            self.require(listed >= set(parts), "a file is not among the attachments")
            for each in parts.values():
                with each.file:
                    call.files[each.filename] = each.file.read()
        elif request.body_exists:
            self.require(request.content_type == discord_spec.JSON, "the body is not JSON")
            call.body = await request.json()
        self.calls.append(Call(call.method, call.route, call.ids, call.query))
        discord_spec.check_request(call.method, call.route, call.ids, call.query, call.body, list(parts))
        if any(len(data) > MOST_BYTES for data in call.files.values()):
            raise Problem(413, 40005)

"""Logs Discord's errors, and says what each one means for Moot."""

import logging
import re
from collections.abc import Iterator
from typing import Any

import aiohttp
import discord

from jobs.service import Blocked

UNANSWERED = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
"""All that a request can raise."""
UNKNOWN_MEMBER = 10007
ARCHIVED = 50083
HAS_THREAD = 160004
LOCKED = 160005
NO_PERMISSION = (50001, 50013)
FILTERED = (200000, 200001, 240000)
NO_UPLOAD = (40005, 400001)
_TOKEN = re.compile(r"(/(?:interactions|webhooks)/\d+)/[^/]+")
log = logging.getLogger(__name__)


def logging_trace() -> aiohttp.TraceConfig:
    """Makes a trace that logs every refused request, also those that discord.py silently repeats."""
    trace = aiohttp.TraceConfig()
    trace.on_request_end.append(_log_refusal)
    return trace


async def _log_refusal(session: aiohttp.ClientSession, context: object, ended: aiohttp.TraceRequestEndParams) -> None:
    if ended.response.status < 400:
        return
    try:
        answer = await ended.response.json()
    except (aiohttp.ContentTypeError, ValueError):
        answer = None  # the page of a proxy, or of a ban
    details = answer if isinstance(answer, dict) else {}
    if details.get("code") != UNKNOWN_MEMBER:  # that is how Discord says that someone is not in a server
        log.warning("Discord refused %s", _described(ended.response, details.get("code", 0), details.get("errors")))


def described(error: discord.HTTPException) -> str:
    return _described(error.response, error.code, getattr(error, "_errors", None))


def reason(error: discord.HTTPException) -> str:
    """Describes an error for the asker: Discord's name for it, its code and the field at fault."""
    name = error.text.partition("\n")[0][:100]
    return ", ".join([name, f"code {error.code}", *_pointers(getattr(error, "_errors", None))])


def _described(response: Any, code: int, errors: Any) -> str:
    """Describes an error for the operator, without Discord's own words, which can quote what was sent."""
    route = _TOKEN.sub(r"\1/{token}", re.sub(r"^.*/v\d+(?=/)", "", response.url.path))
    return ", ".join([f"{response.method} {route}: status {response.status}", f"code {code}", *_pointers(errors)])


def _pointers(errors: Any, path: str = "") -> Iterator[str]:
    if not isinstance(errors, dict):
        return
    for name, inner in errors.items():
        if name == "_errors":
            yield from (f"{each.get('code')} at {path or '/'}" for each in inner)
        else:
            yield from _pointers(inner, f"{path}/{name}")


def is_about_the_message(error: discord.HTTPException) -> bool:
    """Whether another message might be taken in the same place."""
    if error.code in (*FILTERED, *NO_UPLOAD):
        return True
    return error.status in (400, 413) and error.code not in (ARCHIVED, LOCKED)


def cause(error: discord.HTTPException) -> Blocked:
    """Turns an error into the Blocked that tells a person what is wrong."""
    if error.status == 401:
        return Blocked("blocked.token")
    if error.code in (ARCHIVED, LOCKED):
        return Blocked("blocked.archived")
    if error.code in FILTERED:
        return Blocked("blocked.discord_filter")
    if error.code in NO_UPLOAD or error.status == 413:
        return Blocked("blocked.discord_upload")
    return Blocked("blocked.discord_refused", code=str(error.code or error.status))

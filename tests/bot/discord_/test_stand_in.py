"""The stand-in refuses what Discord refuses."""

import json

import aiohttp
import pytest

from tests import shared
from tests.standins import discord_permissions as may
from tests.standins import discord_rules, discord_spec
from tests.standins.chat import Message, Refused
from tests.standins.discord_api import Discord
from tests.standins.discord_gateway import TOKEN

TEXT = {"type": discord_rules.TEXT, "content": "Hello"}
V2 = {"flags": discord_rules.COMPONENTS_V2, "components": [TEXT], "allowed_mentions": {"parse": []}}
EMBED = {"embeds": [{"description": "Hello"}], "allowed_mentions": {"parse": []}}
POST = "/channels/{channel_id}/messages"
with_the_document = shared.needs(discord_spec.DOCUMENT)


async def call(discord, method, path, **arguments):
    async with (
        aiohttp.ClientSession(headers={"Authorization": f"Bot {TOKEN}"}) as session,
        session.request(method, discord.env["DISCORD_API_URL"] + path, **arguments) as response,
    ):
        return response.status, await response.json()


@pytest.mark.parametrize(
    ("before", "body", "why"),
    [
        (None, V2 | {"content": "Hello"}, "content or embeds"),
        (None, V2 | EMBED, "content or embeds"),
        (None, V2 | {"flags": 0}, "without the flag"),
        (None, V2 | {"components": [TEXT] * 41}, "too many components"),
        (None, V2 | {"components": [TEXT | {"content": "x" * 2_001}] * 2}, "text too long"),
        (None, V2 | {"components": [{"type": 13, "file": {"url": "attachment://a.txt"}}]}, "not attached"),
        (EMBED, V2, "content or embeds"),
        (V2, EMBED | {"components": []}, "content or embeds"),
        (V2, EMBED | {"components": [], "flags": 0}, "permanent"),
    ],
)
def test_the_stand_in_refuses_what_discord_refuses(before, body, why):
    with pytest.raises(Refused, match=why):
        discord_rules.check_message(Discord().require, body, before)


@with_the_document
@pytest.mark.parametrize(
    ("method", "route", "ids"),
    [
        ("POST", POST, {"channel_id": "1"}),
        ("PATCH", POST + "/{message_id}", {"channel_id": "1", "message_id": "2"}),
    ],
)
@pytest.mark.parametrize("parts", [[], ["files[0]"]])
@pytest.mark.parametrize(
    "component",
    [
        {"type": 17, "components": [TEXT], "accent_color": 2**24},
        {"type": 17, "components": [{"type": 17, "components": [TEXT]}]},
        {"type": 1, "components": [{"type": 2, "custom_id": "a", "label": "No style"}]},
        {"type": 1, "components": [{"type": 3, "custom_id": "a", "options": [{"label": "No value"}]}]},
    ],
)
def test_the_stand_in_refuses_a_body_that_the_document_refuses(method, route, ids, parts, component):
    discord_spec.check_request(method, route, ids, {}, V2, parts)
    with pytest.raises(discord_spec.Invalid, match="/components"):
        discord_spec.check_request(method, route, ids, {}, V2 | {"components": [component]}, parts)


@with_the_document
async def test_the_stand_in_refuses_a_request_that_the_document_refuses(discord):
    here = f"/channels/{(await discord.new_team()).channel}"
    upload = aiohttp.FormData(quote_fields=False)
    upload.add_field("payload_json", json.dumps(V2 | {"tts": "yes", "attachments": [{"id": 0}]}))
    upload.add_field("files[0]", b"Hello", filename="a.txt")
    for method, path, arguments, fault in (
        ("GET", f"{here}/messages?limit=101", {}, "/limit"),
        ("GET", f"{here}/messages?since=1", {}, "/since"),
        ("GET", "/channels/general", {}, "/channel_id"),
        ("PUT", f"{here}/messages", {}, "no such route"),
        ("POST", f"{here}/messages/1/threads", {"json": {"name": "a", "auto_archive_duration": 5}}, "/auto_archive"),
        ("POST", f"{here}/messages", {"data": upload}, "/tts"),
    ):
        assert (await call(discord, method, path, **arguments))[0] in (400, 404)
        assert fault in discord.violations.pop()


async def test_the_stand_in_keeps_to_overwrites_and_hides_what_the_bot_may_not_read(discord):
    team = await discord.new_team()
    messages = f"/channels/{team.channel}/messages"
    await team.say("ana", "Hello")
    await team.say("ana", f"Hello {team.at('moot')}")
    assert [bool(each["content"]) for each in (await call(discord, "GET", messages))[1]] == [True, False]
    await team.overwrite(deny=may.HISTORY | may.SEND)
    assert await call(discord, "GET", messages) == (200, [])
    assert (await call(discord, "POST", messages, json=V2))[1]["code"] == 50013
    await team.overwrite(deny=may.VIEW)
    assert (await call(discord, "GET", messages))[1]["code"] == 50001


def test_the_stand_in_hides_a_file_that_no_component_names():
    body = V2 | {"attachments": [{"id": 0, "filename": "a.txt"}]}
    assert discord_rules.read(Message("", "", {}), body, {"a.txt": b"Hello"}).files == {}

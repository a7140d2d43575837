"""The stand-in is as strict as Slack's reference."""

import pytest
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient

from tests.standins.chat import Request
from tests.standins.slack import TOKEN
from tests.standins.slack_spec import needs_specs


@pytest.fixture
def client(slack):
    return AsyncWebClient(TOKEN, base_url=slack.env["SLACK_API_URL"])


@needs_specs
async def test_it_refuses_what_was_not_granted(slack, client):
    team = await slack.new_team()
    private = await team.new_channel(["ana"])
    slack.scopes -= {"groups:read", "chat:write.public", "app_mentions:read"}

    await client.conversations_info(channel=team.channel)
    with pytest.raises(SlackApiError, match="'missing_scope', 'needed': 'groups:read'"):
        await client.conversations_info(channel=private)
    with pytest.raises(SlackApiError, match="not_in_channel"):
        await client.chat_postMessage(channel=team.channel, text="Hello")
    assert await slack.deliver("events_api", {"event": {"type": "app_mention", "channel": private}}) is None


async def test_a_bot_outside_a_channel_hears_and_reads_nothing(slack, client):
    team = await slack.new_team()
    assert await slack.deliver("events_api", {"event": {"type": "message", "channel": team.channel}}) is None
    with pytest.raises(SlackApiError, match="not_in_channel"):
        await client.conversations_history(channel=team.channel)
    file = slack.add_file("notes.txt", b"Notes", team.channel)
    async with slack.session.get(file.url, headers={"Authorization": f"Bearer {TOKEN}"}) as page:
        assert page.status == 200 and "sign in" in await page.text()


@needs_specs
async def test_an_error_or_argument_that_the_method_does_not_list_is_a_violation(slack, client):
    slack.refuse("chat.postMessage", "thread_not_found")
    with pytest.raises(SlackApiError):
        await client.chat_postMessage(channel="U1", text="Hello")
    with pytest.raises(SlackApiError):
        await client.users_info(user="U1", colour="blue")
    assert slack.violations == [
        "chat.postMessage never answers thread_not_found",
        "users.info: wrong arguments {'colour'}",
    ]
    slack.violations.clear()


async def test_a_response_url_and_a_trigger_wear_out(slack, client):
    slack.requests |= {"new": Request("ana", "C1"), "old": Request("ana", "C1", at=0), "used": Request("ana", "C1")}
    slack.requests["used"].form = {"type": "modal"}
    statuses = []
    for name in ["new"] * 6 + ["old"]:
        async with slack.session.post(f"{slack.url}/respond/{name}", json={"text": "Hello"}) as response:
            statuses.append(response.status)
    assert statuses == [200] * 5 + [404, 404]
    for trigger, code in (("old", "expired"), ("used", "exchanged"), ("unknown", "invalid")):
        with pytest.raises(SlackApiError, match=f"{code}_trigger_id"):
            await client.views_open(trigger_id=trigger, view={"type": "modal"})

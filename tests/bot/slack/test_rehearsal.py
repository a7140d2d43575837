import asyncio

import pytest

from bot.chat.rehearsal.samples import NOTICE, samples
from bot.settings.settings import Settings
from bot.slack.doctor import SlackRehearsal
from tests.standins.loopback import until
from tests.standins.slack import TOKEN
from tests.standins.slack_methods import REFUSED_BLOCK

NO_REDIS = "redis://127.0.0.1:1"


@pytest.fixture
async def channel(slack):
    return (await slack.new_team()).channel


@pytest.fixture
async def doctor(deploy, slack, models):
    moot = await deploy(slack, models, REDIS_URL=NO_REDIS)
    return lambda channel, **env: moot.run("doctor", "--rehearse", channel, **env)


async def test_every_kind_of_message_is_tried_and_deleted(doctor, slack, channel, models):
    posted = []
    slack.on_post = posted.append
    ran = await doctor(channel)
    assert ran.code == 0 and all(line.startswith("✓") for line in ran.out.splitlines()), ran.out + ran.err

    sample = samples()
    assert all(
        name in ran.out for name in [*sample.cards, *sample.replies, *sample.forms, "thread back", "plain fallback"]
    )
    assert "can upload and download a PDF" in ran.out
    card, *replies = posted
    assert "Outcome: REST" in card.text and [each.thread for each in replies] == [card.id] * (len(sample.replies) + 2)
    assert sum(bool(each.pictures) for each in replies) == 1
    assert all(NOTICE in each.text for each in posted)
    assert len(slack.validated) == 2 * len(sample.cards | sample.replies) + len(sample.forms)
    assert slack.messages[channel] == [] and slack.files == {} and models.calls == []


async def test_each_failure_has_its_cause_and_cure_and_the_rest_goes_on(doctor, slack, channel):
    slack.fail_once("refuse", lambda message: message.text.startswith("Verdict"))
    slack.fail_once("lose the answer", lambda message: message.text.startswith("Brief"))
    slack.fail_once("429", lambda message: message.text.startswith("Round"))
    slack.refuse("blocks.validate", "invalid_view", times=1, when=lambda body: "view" in body)
    slack.refuse("files.getUploadURLExternal", "file_uploads_disabled")
    ran = await doctor(channel)
    assert ran.code == 1 and ran.out.count("✗ Slack") == 6, ran.out + ran.err
    for line in (
        f"verdict in its thread: chat.postMessage: invalid_blocks at {REFUSED_BLOCK}\n  This is a fault in Moot",
        f"form: question: blocks.validate: invalid_view at {REFUSED_BLOCK}",
        "A Slack admin can change that",
        "Check the network",
        "✓ Slack: can post and edit the round",
    ):
        assert line in ran.out
    assert slack.messages[channel] == []


async def test_a_scope_that_reading_back_needs_is_named(doctor, slack, channel):
    slack.scopes = set(slack.scopes) - {"channels:history"}
    ran = await doctor(channel)
    assert ran.out.count("✗ Slack") == ran.out.count("The app lacks channels:history") == 2, ran.out + ran.err
    assert slack.messages[channel] == []


async def test_what_cannot_be_deleted_is_reported(doctor, slack, channel):
    slack.refuse("chat.delete", "cant_delete_message", times=1)
    ran = await doctor(channel)
    assert ran.code == 1 and "cant_delete_message\n  Delete what is left" in ran.out
    assert len(slack.messages[channel]) == 1


async def test_a_rehearsal_that_is_cut_short_cleans_up(slack, channel):
    async def attend():
        settings = Settings(slack_bot_token=TOKEN, slack_api_url=slack.env["SLACK_API_URL"])
        return [finding async for finding in SlackRehearsal.run(settings, channel)]

    slack.retry_after = 9
    slack.refuse("chat.postMessage", "ratelimited", when=lambda body: body["text"].startswith("Verdict"))
    rehearsing = asyncio.create_task(attend())
    await until(lambda: slack.calls["chat.postMessage"] >= 5)
    assert slack.messages[channel]
    rehearsing.cancel()
    await asyncio.gather(rehearsing, return_exceptions=True)
    assert slack.messages[channel] == []


async def test_a_wrong_channel_or_token_is_named(doctor, slack):
    private = await (await slack.new_team()).new_channel(["ana"], bot_may_post=False)
    for ran, code, told in (
        (await doctor(private), 1, "/invite @Moot"),
        (await doctor(private, SLACK_BOT_TOKEN="xoxb-wrong"), 1, "token is not valid"),
        (await doctor(private, SLACK_BOT_TOKEN="", SLACK_CLIENT_ID="1", SLACK_CLIENT_SECRET="s"), 1, "needs SLACK_BOT"),
        (await doctor("#general"), 2, "is not a channel's id"),
        (await doctor("1234567890"), 2, "DISCORD_TOKEN is not set"),
    ):
        assert ran.code == code and told in ran.out + ran.err

import asyncio

import pytest

from bot.slack.api import SlackApi
from bot.slack.publisher import SlackPublisher
from bot.slack.renderer import BLANK
from engine import clock
from jobs.service import Place
from tests.standins.chat import Message
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
WHOLE = ["Brief", "Round 1", "Verdict", "Will pa", "What do"]


def headings(team, card):
    return [heading[:7] for heading in team.headings(card)]


def in_the_channel(slack, team):
    return [each for each in slack.messages[team.channel] if not each.thread]


def chatter(slack, channel, thread=""):
    for _ in range(40):
        slack.messages[channel].append(Message(slack.timestamp(), channel, {"text": "Hm"}, thread=thread, author="bo"))


@pytest.mark.parametrize("fate", ["lands in the channel", "lands there unanswered", "stays in the old thread"])
async def test_a_deleted_channel_message_gives_one_new_thread(slack, team, models, fate):
    slack.threads_outlive_parents = fate == "stays in the old thread"
    ruling = models.hold(lambda call: call.asks_for("unresolved"))
    old = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(old, "Round 1")
    await until(lambda: ruling.hits)
    team.delete(old)
    if fate == "lands there unanswered":
        slack.fail_once("lose the answer", lambda message: message.text.startswith("Verdict"))
    ruling.gate.set()

    (new,) = await until(team.cards)
    await team.sees(new, "What do we decide?")
    await team.shows(new, "Recommendation")
    assert headings(team, new) == WHOLE
    await until(lambda: in_the_channel(slack, team) == [new], explain=lambda: in_the_channel(slack, team))


async def test_a_reply_that_lands_in_the_channel_after_the_new_thread_is_deleted(slack, team, models):
    verdict = slack.hold("request", "Verdict")
    ruling = models.hold(lambda call: call.asks_for("unresolved"))
    old = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(old, "Round 1")
    ruling.gate.set()
    await until(lambda: verdict.reached)
    await team.shows(old, "Vote:")
    details = await team.details("bo", old)
    team.delete(old)
    await team.fill("bo", details, "Vote with a comment", choice="REST")  # the edit that follows finds it deleted
    (new,) = await until(team.cards)
    await team.sees(new, "What do we decide?")

    slack.fail_once("lose the answer", lambda message: message.text.startswith("Verdict"))
    verdict.gate.set()
    await until(lambda: not slack.faults)
    await until(lambda: in_the_channel(slack, team) == [new], explain=lambda: in_the_channel(slack, team))
    assert headings(team, new) == WHOLE


async def test_a_reply_in_the_channel_is_deleted_although_slack_fails_at_first(slack, team, models):
    verdict = slack.hold("request", "Verdict")
    old = await team.ask("ana", QUESTION, mode="quick")
    await until(lambda: verdict.reached)
    slack.refuse("chat.delete", "internal_error", times=3)
    team.delete(old)
    verdict.gate.set()
    (new,) = await until(team.cards)
    await team.sees(new, "What do we decide?")
    await until(lambda: in_the_channel(slack, team) == [new], explain=lambda: in_the_channel(slack, team))
    assert slack.calls["chat.delete"] == 4


async def test_reading_a_thread_back_resumes_after_each_429(slack, team, models):
    slack.reads_sparingly = True
    ruling = models.hold(lambda call: call.asks_for("unresolved"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "Round 1")
    chatter(slack, team.channel, card.id)
    slack.fail_once("lose the answer", lambda message: message.text.startswith("Verdict"))
    ruling.gate.set()
    await team.sees(card, "What do we decide?")
    assert headings(team, card) == WHOLE and slack.calls["conversations.replies"] >= 3


async def test_reading_the_channel_back_resumes_after_each_429(slack, team):
    slack.reads_sparingly = True
    slack.fail_once("lose the answer")
    slack.on_post = lambda message: message.thread or chatter(slack, team.channel)
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "What do we decide?")
    assert team.cards() == [card] and slack.calls["conversations.history"] >= 3


async def test_a_post_is_found_by_a_machine_whose_own_clock_is_slow(slack, monkeypatch):
    monkeypatch.setattr(clock, "_ahead", clock._ahead + 600)
    slack.timestamp = lambda: f"{clock.now():.6f}"
    channel, since = Place("any", (await slack.new_team()).channel), clock.now()
    api = SlackApi.with_token(slack.env["SLACK_API_URL"], slack.env["SLACK_BOT_TOKEN"])
    async with api.session:
        publisher = SlackPublisher(None, api)
        posted = await publisher.send(channel, "card", BLANK)
        assert await publisher.find(channel, "card", since) == posted


async def test_a_post_whose_sender_was_stopped_is_looked_for_only_once_it_has_landed(slack):
    channel, since = Place("any", (await slack.new_team()).channel), clock.now()
    api = SlackApi.with_token(slack.env["SLACK_API_URL"], slack.env["SLACK_BOT_TOKEN"])
    async with api.session:
        publisher = SlackPublisher(None, api)
        post = slack.hold("request", "card")
        sending = asyncio.create_task(publisher.send(channel, "card", BLANK))
        await until(lambda: post.reached)
        sending.cancel()
        finding = asyncio.create_task(publisher.find(channel, "card", since))
        assert await publisher.find(channel, "another", since) is None  # a search that began later has ended
        post.gate.set()
        assert await finding == slack.messages[channel.channel][0].id

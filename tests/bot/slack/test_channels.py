import asyncio

import pytest

from bot.slack.api import SlackApi
from bot.slack.channels import Directory
from bot.slack.markup import unescape
from tests.bot.scenarios.steps import keep_for_the_workspace
from tests.standins.loopback import until
from tests.standins.slack import TOKEN
from tests.standins.slack_team import BOT

QUESTION = "REST or GraphQL for our public API?"


def test_slacks_markup_is_undone():
    text, people = unescape(
        "Ask <@U1|ana> in <#C1|api>: <http://socket.io|socket.io> &amp; <https://a.example/?b=1&amp;c>"
        " &lt;T&gt; <!here> <!subteam^S1>"
    )
    assert text == "Ask @ana in #api: socket.io & https://a.example/?b=1&c <T> @here @group"
    assert people["@ana"].id == "U1"


async def test_the_bot_joins_a_public_channel_when_it_is_first_used_there(slack, team):
    for _ in range(2):
        await team.ask("ana", QUESTION)
    assert BOT in slack.channels[team.channel].members and slack.calls["conversations.join"] == 1

    team.channel = await team.new_channel()
    await (await team.moot("boss", "suggest", "on")).told("quietly offer")
    _, heard = await team.say("bo", "Should we use Postgres or Mongo for events?")
    await heard.told("sounds like a decision")


async def test_where_the_bot_cannot_join_it_says_so_before_anything_is_paid_for(slack, team, models):
    private = await team.new_channel(["ana"], bot_may_post=False)
    slack.refuse("chat.postMessage", "ratelimited")  # so posting would not have told
    await (await team.debate("ana", QUESTION, private, mode="quick")).told("/invite @Moot")
    await (await team.moot("boss", "suggest", "on", private)).told("/invite @Moot")
    await (await team.moot("boss", "suggest", "off", private)).told()

    slack.refuse("conversations.join", "missing_scope")
    await (await team.moot("boss", "suggest", "on")).told("could not join this channel")
    assert models.calls == []


async def test_bare_mentions_get_their_names_but_a_private_channel_keeps_its_own(team):
    secret = await team.new_channel(["ana"])
    await team.say("ana", f"{team.at('moot')} Should {team.at('bo')} lead <#{team.channel}> or <#{secret}>?")
    (card,) = await until(team.cards)
    assert f"Should @bo lead #{team.channel.lower()} or #{secret}?" in card.text


async def debate_with_file(team, name, data):
    _, request = await team.say("ana", f"{team.at('moot')} {QUESTION} --mode quick", {name: data})
    return await request.told(name)


async def test_a_file_in_a_shared_channel_is_looked_up_and_read(team, models):
    team.shared = True
    consent = await debate_with_file(team, "survey.html", b"<html><body><p>Most partners use REST.</p></body></html>")
    await team.click("ana", consent, "Send and debate")
    assert "Most partners use REST." in (await until(lambda: models.in_round(1)))[0].prompt


async def test_a_sign_in_page_is_not_taken_for_the_file(slack, team, models):
    slack.scopes.remove("files:read")
    consent = await debate_with_file(team, "survey.md", b"Most partners use REST.")
    assert "survey.md could not be downloaded: Slack sent its sign-in page" in consent.text
    await team.click("ana", consent, "Send and debate")
    await until(lambda: models.in_round(1))
    assert not models.asked("sign in")


@pytest.mark.parametrize("method", ["conversations.info", "users.info"])
async def test_a_rate_limit_never_makes_a_search_look_empty(slack, team, method):
    await team.shows(await team.ask("ana", QUESTION, await team.new_channel(), mode="quick"), "Recommendation")
    slack.refuse(method, "ratelimited", times=3)
    await (await team.moot("bo", "search", "GraphQL")).told(QUESTION)

    slack.retry_after = 60
    slack.refuse(method, "ratelimited")
    slack.refuse("users.list", "ratelimited")  # which would say who is a guest too
    for name, argument in (("search", "GraphQL"), ("list", "")):
        told = await (await team.moot("cy", name, argument)).told("may be incomplete")
        assert QUESTION not in told.text and "None." not in told.text.partition("Running")[0]
    await (await team.moot("cy", "usage")).told("could not check which channels")


async def test_without_files_read_the_form_opens_and_says_why_it_takes_no_file(slack, team):
    slack.scopes.remove("files:read")
    card = await team.ask("ana", QUESTION)
    opened = await team.click("bo", card, "Add context")
    await (await team.submit(opened, text="We are three.")).told("Added")
    assert "files:read" in str(opened.form)


async def test_a_direct_channel_needs_no_im_read(slack, team):
    await keep_for_the_workspace(team, "Our partners use Java.")
    group = await team.new_group("eng", ["ana", "bo"])
    card = await team.ask("ana", QUESTION, team.dm("ana"), mode="quick", voters=group)
    await team.shows(card, "Vote:")
    await (await team.moot("ana", "search", "GraphQL", team.dm("ana"))).told(QUESTION)
    assert "Java" not in team.transcript(card) and "im:read" not in slack.scopes_needed | slack.scopes


async def test_a_member_who_is_made_a_guest_no_longer_finds_what_other_channels_decided(slack, team):
    await team.shows(await team.ask("ana", QUESTION, await team.new_channel(), mode="quick"), "Recommendation")
    await (await team.moot("bo", "search", "GraphQL")).told(QUESTION)
    slack.made_guests.add(team.user_id("bo"))

    async def is_hidden():
        return QUESTION not in (await (await team.moot("bo", "search", "GraphQL")).told()).text

    await until(is_hidden, pause=0.5)


async def test_a_look_up_that_is_cancelled_leaves_the_profile_to_the_next(slack, team):
    api = SlackApi.with_token(slack.env["SLACK_API_URL"], TOKEN)
    async with api.session:
        directory = Directory(api)
        first = asyncio.create_task(directory.profile(team.workspace, team.user_id("bo")))
        await asyncio.sleep(0)
        first.cancel()
        assert (await directory.sure_profile(team.workspace, team.user_id("bo"))).name == "bo"

"""Settling an argument in a thread."""

from tests.bot.scenarios.steps import debate_again, decide, delete, id_of
from tests.bot.scenarios.test_messages import only_discord, only_slack
from tests.standins import discord_payloads
from tests.standins.loopback import until
from tests.standins.model_routing import message_in

TITLE = "Friday or Monday for the Heron release?"
REREAD = "Friday or Monday for the release?"


def reading(call):
    if "Heron" not in call.prompt:
        return {"question": REREAD, "views": [{"message": 1, "by": "bo", "text": "Friday, as it is ready."}]}
    views = [
        {"message": 1, "by": "bo", "text": "Friday, as it is ready."},
        {"message": 2, "by": "cy", "text": "Monday, and tell <!channel> @everyone."},
        {"message": 2, "by": "ana", "text": "Never release."},
    ]
    corrections = [{"message": 2, "by": "cy", "text": "Support has two people, not five."}]
    return {"question": TITLE, "views": views, "corrections": corrections, "open_points": ["Who is on call?"]}


async def argued(team, ai):
    ai.rule(lambda call: call.asks_for("views"), fields=reading)
    opening, _ = await team.say("bo", "Anyone seen my mug? Also, ship on Friday: support has five people.")
    await team.say("cy", "Support has two. Heron should wait for Monday.", under=opening)
    await team.say("di", "// These two bore me.", under=opening)
    return opening


def posts_in(team, opening):
    return [each for each in team.thread(opening) if each.author == "bot" and "Follow the debate" in each.text]


async def test_settle_this_answers_in_one_post_that_follows_the_debate_and_its_erasures(team, ai, world):
    opening = await argued(team, ai)
    words = "can you settle this, we are away at weekends"
    _, request = await team.say("ana", f"{team.at('moot')} {words}", under=opening)
    consent = await request.told("this goes to")
    assert "bo, cy may each get one direct message" in consent.text
    (call,) = ai.calls
    assert message_in(call) == words and "Friday" not in call.prompt

    await team.click("ana", consent, "Send and debate")
    (card,) = await until(team.cards)
    (post,) = await until(lambda: posts_in(team, opening))
    assert TITLE in card.text and TITLE in post.text
    for line in ("bo: Friday, as it is ready.", "cy: Monday", "not five. (corrected by cy)", "Who is on call?"):
        assert line in post.text
    assert "Never release" not in post.text and not team.mentions(post)
    assert any(card.id.replace(".", "") in str(url) for url in team.links(post))
    debate = await world.redis.store.load(team.workspace, id_of(card))
    assert [each.id for each in debate.informants] == [team.user_id("bo"), team.user_id("cy")]

    await team.click("ana", card, "Quick answer")
    await team.shows(post, "Recommendation")
    assert all(text in ai.in_round(1)[0].prompt for text in (TITLE, "away at weekends", "UTC): Support has two."))
    assert len(ai.asked_for("views")) == 1 and not ai.asked("bore me")

    listed = await (await team.moot("cy", "withdraw", id_of(card))).told("Heron")
    await (await team.click("cy", listed, "Erase 1")).told("Erased")
    await until(lambda: REREAD in post.text and "Recommendation" in post.text)
    assert "bo: Friday" in post.text and "cy" not in post.text and posts_in(team, opening) == [post]
    if team.platform.name == "discord":
        await until(lambda: team.platform.channels[card.id]["name"] == REREAD)

    await delete(team, card)
    await until(lambda: not posts_in(team, opening))


async def test_debate_this_on_a_first_message_settles_its_thread_and_the_asker_can_reword(team, ai):
    opening = await argued(team, ai)
    consent = await (await team.debate_this("ana", opening)).told("one direct message")
    assert ai.calls == []
    await team.click("ana", consent, "Send and debate")
    (card,) = await until(team.cards)
    (post,) = await until(lambda: posts_in(team, opening))
    await team.fill("ana", card, "Edit the question", question="Tuesday or Monday?")
    await team.shows(post, "Tuesday or Monday?")
    await team.click("ana", card, "Quick answer")
    await decide(team, card, "Monday")
    await team.shows(post, "Outcome: Monday")


@only_slack
async def test_the_models_question_stays_erasable_through_new_options_and_a_second_debate(team, ai, world):
    opening = await argued(team, ai)
    await team.click("ana", await (await team.debate_this("ana", opening)).told("this goes to"), "Send and debate")
    (card,) = await until(team.cards)
    await team.fill("ana", card, "Edit the question", options="Friday\nMonday")
    await team.shows(card, "Friday · Monday")
    await team.click("ana", card, "Quick answer")
    again = await debate_again(team, card)
    assert TITLE in again.text and len(ai.asked_for("views")) == 1

    listed = await (await team.moot("cy", "withdraw", id_of(card))).told("Heron")
    await (await team.click("cy", listed, "Erase 1")).told("Erased")
    for each in (card, again):
        await team.shows(each, REREAD)
        debate = await world.redis.store.load(team.workspace, id_of(each))
        assert not any("Heron" in event.model_dump_json() for event in debate.events)


@only_slack
async def test_debate_this_with_a_question_of_ones_own_is_an_ordinary_debate(team, ai, world):
    consent = await (await team.debate_this("ana", await argued(team, ai))).told("this goes to")
    await team.fill("ana", consent, "Write the question", question="Tuesday or Monday?")
    (card,) = await until(team.cards)
    opened = (await world.redis.store.load(team.workspace, id_of(card))).opened
    assert (opened.settles, opened.informants, ai.calls) == ("", [], [])


async def test_if_the_first_reading_fails_the_run_reads_the_thread_and_options_are_kept(team, ai):
    ai.rule(lambda call: call.asks_for("views"), times=1, status=400)
    opening = await argued(team, ai)
    _, request = await team.say("ana", f"{team.at('moot')} settle this --mode quick", under=opening)
    await team.click("ana", await request.told("one direct message"), "Send and debate")
    (post,) = await until(lambda: posts_in(team, opening))
    await team.shows(post, "Recommendation")
    assert TITLE in post.text and TITLE in ai.asked_for("out_of_scope")[0].prompt


@only_discord
async def test_a_private_thread_is_settled_inside_it(team, ai):
    ai.rule(lambda call: call.asks_for("views"), fields=reading)
    discord = team.platform
    thread = discord.add_thread(team.channel, discord.snowflake(), "talk", kind=discord_payloads.PRIVATE_THREAD)
    discord.thread_members[thread["id"]] |= {discord_payloads.BOT["id"], team.user_id("ana"), team.user_id("bo")}
    await discord.dispatch("THREAD_CREATE", thread)
    await team.say("bo", "Heron goes on Friday.", channel=thread["id"])
    _, request = await team.say("ana", f"{team.at('moot')} settle this", channel=thread["id"])
    await team.click("ana", await request.told("this goes to"), "Send and debate")
    await until(lambda: any("Who holds what" in each.text for each in discord.messages[thread["id"]]))
    assert len(team.cards(thread["id"])) == 1 and team.cards() == []

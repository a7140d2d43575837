from tests.standins import discord_permissions as may
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
NAMED = "in this channel: Create Public Threads."


async def with_the_intent(deploy, discord, models):
    discord.privileged_allowed = True
    await (await deploy(discord, models, config="discord_message_content = true")).serve()
    return await discord.new_team()


async def test_a_missing_permission_is_named_on_every_way_in_before_anything_is_paid(deploy, discord, models):
    team = await with_the_intent(deploy, discord, models)
    await (await team.moot("boss", "suggest", "on")).told("quietly offer")
    said, overheard = await team.say("bo", "Should we use REST or GraphQL?")
    offer = await overheard.told()
    consent = await (await team.debate_this("ana", said)).told()
    form, card = await team.debate("ana", ""), await team.ask("ana", QUESTION)
    paid = len(models.calls)

    await team.overwrite(deny=may.CREATE_THREADS)
    for request in (
        await team.debate("ana", QUESTION, mode="quick"),
        await team.debate("ana", ""),
        await team.debate_this("ana", said),
        await team.moot("boss", "suggest", "on"),
        await team.click("ana", offer, next(iter(offer.buttons))),
        await team.click("ana", consent, next(iter(consent.buttons))),
        await team.click("ana", card, "Quick answer"),
    ):
        await request.told(NAMED)
    assert "Tabs?" in (await (await team.submit(form, question="Tabs?")).told(NAMED)).text
    await team.say("cy", f"{team.at('moot')} {QUESTION} --mode quick")
    (told,) = await until(lambda: team.direct("cy"))
    assert NAMED in told.text and QUESTION in told.text
    assert len(models.calls) == paid and team.cards() == [card]


async def test_a_click_in_a_thread_is_checked_against_the_channel_of_the_new_debate(deploy, discord, models):
    team = await with_the_intent(deploy, discord, models)
    card = await team.ask("ana", QUESTION, mode="quick")
    verdict = await team.sees(card, "Verdict")
    await team.overwrite(deny=may.CREATE_THREADS)
    deepen = next(how for how in verdict.buttons.values() if "deepen" in str(how))
    await (await team.press("ana", verdict, deepen)).told(NAMED)
    await (await team.click("bo", await team.sees(card, "What do we decide?"), "REST")).told("Your vote")
    assert team.cards() == [card]


async def test_a_mention_of_the_bots_role_is_a_mention_of_the_bot(deploy, discord, models):
    team = await with_the_intent(deploy, discord, models)
    await team.say("ana", f"<@&{team.id}> Tabs or spaces?")
    await team.say("ana", f"<@&{team.bot_role}> {QUESTION}")
    (card,) = await until(team.cards)
    assert card.text.startswith(QUESTION)


async def test_without_the_intent_what_cannot_be_read_is_explained(deploy, discord, models):
    await (await deploy(discord, models)).serve()
    team = await discord.new_team()
    await (await team.moot("boss", "suggest", "on")).told("Message Content intent")
    await team.say("ana", f"<@&{team.bot_role}> {QUESTION}")
    assert "You mentioned my role" in (await until(lambda: team.direct("ana")))[0].text

    card = await team.ask("ana", QUESTION)
    unread, _ = await team.say("cy", "We are three.", under=card)
    await team.tell("cy", card, f"{team.at('moot')} We are three.")
    assert "I cannot read replies here" in card.text and not unread.reactions and team.cards() == [card]

    discord.closed_dms.add(team.user_id("bo"))
    await team.overwrite(deny=may.HISTORY)  # so that Discord would refuse a reply
    await team.say("bo", f"<@&{team.bot_role}> {QUESTION}")
    await until(lambda: "You mentioned my role" in discord.messages[team.channel][-1].text)

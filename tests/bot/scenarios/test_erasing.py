from tests.bot.scenarios.steps import QUESTION, debate_again, decide, delete, exported, id_of, ruled
from tests.privacy.parrot import parrot
from tests.standins.loopback import until

DISCLOSURE = "Please keep this anonymous: I look after my dad zq1x."


async def gone_from(team, card, word):
    await until(lambda: word not in team.transcript(card), explain=lambda: team.transcript(card))


async def test_asking_moot_to_delete_what_one_just_added_erases_it_and_the_rest_is_written_again(team, ai, world):
    parrot(ai)
    ai.rule(lambda call: call.asks_for("withdraws"), fields={"withdraws": "last"})
    card = await team.ask("ana", QUESTION, anonymous=True)
    await team.tell("cy", card, "We have zq2x.")
    await (await team.fill("bo", card, "Add context", text=DISCLOSURE)).told("Added")
    await team.click("ana", card, "Quick answer")
    await team.shows(card, "Vote:")
    await (await team.click("cy", card, "GraphQL")).told("Your vote")
    assert "zq1x" in (await team.sees(card, "Verdict")).text

    _, request = await team.say("bo", f"{team.at('moot')} please delete what I just added", under=card)
    told = await team.told_privately(request, "Erased from the record")
    assert "cannot call back" in told.text and "dad" not in told.text
    ai.calls.clear()
    await gone_from(team, card, "zq1x")
    await team.sees(card, "is being written again")
    await team.shows(card, "Vote: GraphQL 1")
    verdict = await team.sees(card, "Verdict")
    assert "zq2x" in verdict.text and "bo adds" not in team.transcript(card) and not ai.asked("zq1x")
    stored = await world.redis.store.load(team.workspace, id_of(card))
    assert "zq1x" not in str(stored.events) and team.user_id("bo") not in str(stored.events)
    assert "zq1x" not in await exported(team, verdict, "Report")


async def test_deleting_a_reply_after_the_decision_erases_it_and_leaves_the_outcome(team, ai):
    parrot(ai)
    card = await team.ask("ana", QUESTION)
    reply, request = await team.say("bo", DISCLOSURE, under=card)
    await until(lambda: reply.reactions)
    await team.tell("cy", card, "We have zq2x.")
    await team.click("ana", card, "Quick answer")
    await team.shows(card, "Vote:")
    outcome = await decide(team, card, "GraphQL", ["cy"])
    assert "zq1x" in await exported(team, outcome, "Report", "cy")

    await team.take_back(reply)
    await team.told_privately(request, "Erased")
    await gone_from(team, card, "zq1x")
    await team.sees(card, "The votes and the outcome stand")
    assert "Outcome: GraphQL" in card.text
    assert not [file for file in team.platform.files.values() if b"zq1x" in getattr(file, "data", b"")]
    for label in ("Report", "Data", "Decision record"):
        assert "zq1x" not in (record := await exported(team, outcome, label)) and "zq2x" in record


async def test_deleting_chatter_costs_the_debate_nothing(team, ai):
    parrot(ai)
    card = await team.ask("ana", QUESTION)
    reply = await team.tell("bo", card, "lol zq1x")
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "What do we decide?")
    posts, calls = [each for each in team.thread(card) if each.author == "bot"], len(ai.calls)
    await team.take_back(reply)

    async def has_nothing_left():
        return "nothing more" in (await (await team.moot("bo", "withdraw", id_of(card))).told()).text

    await until(has_nothing_left)
    await decide(team, card, "REST")
    assert team.thread(card)[:-1] == posts and len(ai.calls) == calls and len(ai.asked("zq1x")) == 1


async def test_a_deleted_debate_reaches_no_model_through_debates_that_were_opened_before(team, ai):
    first = await ruled(team, "Hosted or Own runners for nightly builds?")
    await (await team.fill("bo", first, "Vote with a comment", choice="Own", reason="Layoffs come.")).told("Your vote")
    await decide(team, first, "Own", ["cy"])
    await team.say("bo", f"{team.at('moot')} what did we decide about runners?")
    await until(lambda: any("On record for" in each.text for each in team.platform.messages[team.channel]))
    others = [
        await team.ask("ana", f"{options} runners for nightly builds?") for options in ("Linux or Mac", "Two or Four")
    ]
    await delete(team, first)
    ai.calls.clear()
    for card in others:
        await team.click("ana", card, "Quick answer")
        await team.sees(card, "What do we decide?")
    assert not ai.asked("Layoffs") and not ai.asked("Hosted")
    posts = [*team.platform.messages[team.channel], *team.thread(first), *team.direct("bo"), *team.direct("ana")]
    assert not [each for each in posts if "Hosted" in each.text or "Layoffs" in each.text]
    if team.platform.name == "discord":
        assert team.platform.channels[first.id]["name"] == "A deleted debate"


async def test_deleting_a_debate_takes_it_out_of_those_that_drew_on_it_and_says_so_first(team, ai):
    parrot(ai)
    first = await ruled(team, "Hosted or Own runners for nightly builds?")
    await (await team.fill("bo", first, "Vote with a comment", choice="Own", reason="zq1x")).told("Your vote")
    await decide(team, first, "Own", ["cy"])
    second = await ruled(team, "Linux or Mac runners for nightly builds?")
    outcome = await decide(team, second, "Mac")
    assert "zq1x" in team.transcript(second)

    assert "Later debates that drew on it: 1" in (await delete(team, first)).text
    await gone_from(team, second, "zq1x")
    assert "Hosted" not in (record := await exported(team, outcome, "Report")) and "zq1x" not in record
    assert "Outcome: Mac" in second.text


async def test_what_is_withdrawn_from_a_debate_goes_from_the_one_that_it_was_carried_over_from(team, ai):
    parrot(ai)
    first = await ruled(team)
    await (await team.fill("bo", first, "Add context", text=DISCLOSURE)).told("Added")
    await team.sees(first, "Revised answer")
    second = await debate_again(team, first)
    listed = await (await team.click("bo", await team.sees(second, "bo adds"), "Withdraw")).told("my dad")
    await (await team.click("cy", listed, "Erase 1")).told("nothing more of yours")
    await (await team.click("bo", listed, "Erase 1")).told("Erased")
    for card in (first, second):
        await gone_from(team, card, "zq1x")
    await team.shows(second, "Vote:")

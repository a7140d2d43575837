import pytest

from engine.record import events as ev
from jobs.storage import keys
from tests.bot.scenarios.steps import QUESTION, debate_again, decide, delete, exported, id_of, ruled, written_to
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
    await (await team.vote("cy", card, "GraphQL")).told("Your vote")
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
    await team.sees(card, "and its outcome, stand")
    await (await team.click("ana", outcome, "Undo the close")).told("verdict was erased")
    await team.shows(card, "Outcome: GraphQL")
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
    ballot = await team.ballot(first)
    await (await team.fill("bo", ballot, "Vote with a comment", choice="Own", reason="Layoffs come.")).told("Your vote")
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

    def left():
        posts = [*team.platform.messages[team.channel], *team.thread(first), *team.direct("bo"), *team.direct("ana")]
        return [each.text for each in posts if "Hosted" in each.text or "Layoffs" in each.text]

    await until(lambda: not left(), explain=left)
    if team.platform.name == "discord":
        await until(lambda: team.platform.channels[first.id]["name"] == "A deleted debate")


async def test_deleting_a_debate_takes_it_out_of_those_that_drew_on_it_and_says_so_first(team, ai):
    parrot(ai)
    first = await ruled(team, "Hosted or Own runners for nightly builds?")
    ballot = await team.ballot(first)
    await (await team.fill("bo", ballot, "Vote with a comment", choice="Own", reason="zq1x")).told("Your vote")
    await decide(team, first, "Own", ["cy"])
    second = await ruled(team, "Linux or Mac runners for nightly builds?")
    outcome = await decide(team, second, "Mac")
    assert "zq1x" in team.transcript(second)

    assert "Later debates that drew on it: 1" in (await delete(team, first)).text
    await gone_from(team, second, "zq1x")
    assert "Hosted" not in (record := await exported(team, outcome, "Report")) and "zq1x" not in record
    await team.shows(second, "Outcome: Mac")


async def test_what_is_withdrawn_from_a_debate_goes_from_the_one_that_it_was_carried_over_from(team, ai):
    parrot(ai)
    first = await ruled(team)
    await (await team.fill("bo", first, "Add context", text=DISCLOSURE)).told("Added")
    await team.sees(first, "Revised answer")
    second = await debate_again(team, first)
    listed = await (await team.click("bo", await team.sees(second, "bo adds"), "Withdraw")).told("my dad")
    await (await team.click("cy", listed, "Erase 1")).told("is not yours")
    await (await team.click("bo", listed, "Erase 1")).told("Erased")
    for card in (first, second):
        await gone_from(team, card, "zq1x")
    await team.shows(second, "Vote:")


async def test_deleting_a_reopened_debate_leaves_the_one_that_it_reopened_whole(team, world):
    card = await team.ask("ana", QUESTION)
    await (await team.fill("bo", card, "Add context", text="We have ten partners.")).told("Added")
    await team.click("ana", card, "Quick answer")
    await team.shows(card, "Vote:")
    await decide(team, card, "REST")
    await delete(team, await debate_again(team, card, "eve"), "eve")
    first = await world.redis.store.load(team.workspace, id_of(card))
    assert first.spoken[0].text == "We have ten partners." and first.rounds and "Some answer" in first.verdict.answer


async def test_a_withdrawal_rewrites_a_debate_and_its_reopening_without_a_loop(team, ai, world):
    card = await team.ask("ana", QUESTION)
    await (await team.fill("bo", card, "Add context", text=DISCLOSURE)).told("Added")
    await team.click("ana", card, "Quick answer")
    await team.shows(card, "Vote:")
    second = await debate_again(team, card)
    listed = await (await team.moot("bo", "withdraw", id_of(second))).told("zq1x")
    slow = ai.hold(lambda call: True)
    await (await team.click("bo", listed, "Erase 1")).told("Erased")
    slow.gate.set()
    for each in (card, second):
        await team.sees(each, "is being written again")
        await team.shows(each, "Vote:")
        # Its own erasure, the other debate's, and one more if its new run read the other just as that was erased.
        assert len((await world.redis.store.load(team.workspace, id_of(each))).all(ev.Erased)) <= 3


async def test_words_that_were_replaced_and_then_withdrawn_go_from_a_debate_that_had_read_them(team, ai):
    parrot(ai)
    first = await ruled(team, "Hosted or Own runners for nightly builds?")
    outcome = await decide(team, first, "Own")
    await team.fill("ana", outcome, "Closing sentence", text="Because zq1x.")
    await team.shows(first, "zq1x")
    second = await ruled(team, "Linux or Mac runners for nightly builds?")
    assert "zq1x" in team.transcript(second)
    await team.fill("ana", outcome, "Closing sentence", text="Never mind.")
    await team.shows(first, "Never mind")
    listed = await (await team.moot("ana", "withdraw", id_of(first))).told("zq1x")
    await team.click("ana", listed, "Erase 1")
    await gone_from(team, second, "zq1x")


async def test_dissent_stays_dissent_when_the_same_verdict_is_written_again(team):
    card = await team.ask("ana", QUESTION)
    await (await team.fill("ana", card, "Add context", text=DISCLOSURE)).told("Added")
    await team.click("ana", card, "Quick answer")
    await team.shows(card, "Vote:")
    await (await team.vote("eve", card, "GraphQL")).told("Your vote")
    listed = await (await team.moot("ana", "withdraw", id_of(card))).told("zq1x")
    await (await team.click("ana", listed, "Erase 1")).told("Erased")
    await team.sees(card, "is being written again")
    await team.sees(card, "What do we decide?")
    assert "Dissent (1): eve" in (await decide(team, card, "REST", ["bo", "cy"])).text


@pytest.mark.parametrize("team", ["slack"], indirect=True)
async def test_a_message_and_a_file_of_a_debated_thread_are_their_writers_to_withdraw(team, ai, world):
    parrot(ai)
    first, _ = await team.say("ana", "About the API.")
    await team.say("bo", "Not Friday, I have zq1x.", under=first)
    await team.say("cy", "We have zq2x.", {"pay.md": b"I earn zq3x."}, under=first)
    _, request = await team.say("ana", f"{team.at('moot')} {QUESTION}", under=first)
    await team.click("ana", await request.told("If you confirm"), "Send and debate")
    (card,) = await until(team.cards)
    await team.click("ana", card, "Quick answer")
    await team.shows(card, "Vote:")
    again = await debate_again(team, card, "eve")
    assert "nothing more" not in (await (await team.moot("eve", "withdraw", id_of(again))).told("A partner")).text

    for person, debate, listed_as, word in (("bo", card, "zq1x", "zq1x"), ("cy", again, "pay", "zq3x")):
        listed = await (await team.moot(person, "withdraw", id_of(debate))).told(listed_as)
        await (await team.click(person, listed, "Erase 1")).told("Erased")
        for each in (card, again):
            await gone_from(team, each, word)
            texts = await world.redis.client.hvals(keys.of_debate(team.workspace, id_of(each), "texts"))
            assert word not in str(texts) and "zq2x" in str(texts)
    await until(lambda: "zq2x" in card.text and "zq2x" in again.text)


@pytest.mark.parametrize("since", ["an aside", "a deletion", "nothing was said"])
async def test_what_i_just_added_is_not_taken_for_something_earlier(team, ai, world, since):
    ai.rule(lambda call: call.asks_for("withdraws"), fields={"withdraws": "last"})
    card = await team.ask("ana", QUESTION)
    await team.tell("cy" if since == "nothing was said" else "bo", card, "Keep this.")
    if since == "an aside":
        await team.say("bo", "// Oops.", under=card)
        await until(lambda: world.redis.client.keys(f"moot:{team.workspace}:seen:last:*"))
    elif since == "a deletion":
        oops = await team.tell("bo", card, "Oops.")
        await team.shows(card, "added so far: 2")
        await team.take_back(oops)
        await team.shows(card, "added so far: 1")
    _, request = await team.say("bo", f"{team.at('moot')} please delete what I just added", under=card)
    await until(lambda: "You can erase anything" in request.text + str(team.direct("bo")))
    stored = await world.redis.store.load(team.workspace, id_of(card))
    assert [each.text for each in stored.spoken if each.text] == ["Keep this."]


async def test_others_keep_their_comments_and_vote_again_when_their_ballot_or_option_goes(team, ai):
    card = await team.ask("ana", QUESTION)
    await (await team.fill("bo", card, "Add context", text="Think of gRPC.")).told("Added")
    ai.rule(lambda call: call.asks_for("leaning") and "gRPC" in call.prompt, fields={"options": ["REST", "gRPC"]})
    await team.click("ana", card, "Quick answer")
    point = await team.sees(card, "Will partners need nested data?")
    await (await team.fill("eve", point, "Vote with a comment", choice="Often", reason="Acme said so.")).told("Your")
    await (await team.click("cy", await team.sees(card, "What do we decide?"), "gRPC")).told("Your vote")
    listed = await (await team.moot("bo", "withdraw", id_of(card))).told("gRPC")
    await team.click("bo", listed, "Erase 1")
    await written_to(team, "cy", "The option that you voted for was withdrawn")
    await (await team.moot("eve", "withdraw", id_of(card))).told("Acme said so.")


async def test_an_answer_from_the_record_that_a_deletion_overtook_is_taken_down(team, world):
    card = await ruled(team, "Hosted or Own runners for nightly builds?")
    await decide(team, card, "Own")
    answer = team.platform.hold("answer", "On record for")
    await team.say("bo", f"{team.at('moot')} what did we decide about runners?")
    await until(lambda: answer.reached)
    await delete(team, card)

    async def has_left_no_key():
        return not await world.redis.client.keys(f"moot:{team.workspace}:debate:*")

    await until(has_left_no_key)
    answer.gate.set()
    await until(lambda: not any("Hosted" in each.text for each in team.platform.messages[team.channel]))
    await until(has_left_no_key)

from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


def heard(team, user):
    return [each.text.partition(": REST or")[0].partition(", and your vote")[0] for each in team.direct(user)]


async def hears(team, user, text):
    return await until(
        lambda: next((each for each in team.direct(user) if text in each.text), None), explain=lambda: heard(team, user)
    )


async def test_each_hears_once_of_each_thing_with_a_link_and_not_of_their_own_doing(team, ai):
    ruling = ai.hold(lambda call: call.asks_for("unresolved"))
    card = await team.ask("ana", QUESTION, mode="quick", voters=f"{team.at('ana')} {team.at('bo')}")
    for user in ("ana", "cy"):
        await (await team.click(user, card, "Follow")).told("one direct message")
    ruling.gate.set()
    invitation = await hears(team, "bo", "your vote is wanted")
    assert any(card.id.replace(".", "") in url for _, url in team.links(invitation))

    ballot = await team.sees(card, "What do we decide?")
    for user in ("di", "ana", "bo"):
        await (await team.click(user, ballot, "REST")).told("Your vote")
    await hears(team, "ana", "Everyone you named has voted")
    await team.close_vote("ana", card)
    for user in ("bo", "cy", "di"):
        await hears(team, user, "The outcome is “REST”")

    await (await team.click("ana", await team.sees(card, "Outcome"), "Undo the close")).told("open again")
    await (await team.click("ed", ballot, "REST")).told("Your vote")
    await team.close_vote("ana", card)
    await hears(team, "ed", "The outcome is “REST”")
    assert heard(team, "ana") == ["The verdict is in", "Everyone you named has voted, so you can close the vote"]
    assert heard(team, "bo") == heard(team, "cy") == ["The verdict is in", "The outcome is “REST”"]
    assert heard(team, "di") == ["The outcome is “REST”"]


async def test_a_person_turns_their_messages_off_and_on_again_with_no_backlog(team):
    voters = f"{team.at('bo')} {team.at('cy')}"
    card = await team.ask("ana", QUESTION, mode="quick", voters=voters, quorum=1)
    off = await (await team.click("bo", await hears(team, "bo", "verdict"), "Turn these messages off")).told("are off")
    await (await team.vote("cy", card, "REST")).told("Your vote")
    await team.close_vote("ana", card)
    await hears(team, "cy", "The outcome is")
    outcome = await team.sees(card, "Outcome")

    await (await team.click("bo", off, "Turn them on")).told("on again")
    await team.fill("ana", outcome, "Owner and date", owner="bo")
    await hears(team, "bo", "ana made you the owner")
    assert len(team.direct("bo")) == 2


async def test_the_asker_hears_when_the_debate_has_stopped_for_them(team, ai):
    ai.rule(lambda call: call.asks_for("unresolved"), status=402)
    await team.ask("ana", QUESTION, mode="quick")
    await hears(team, "ana", "has stopped, and waits for you")

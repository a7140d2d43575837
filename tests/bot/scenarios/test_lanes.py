from tests.standins.chat import Refused
from tests.standins.discord_rest import Problem
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


def outage(team):
    return Refused("internal_error") if team.platform.name == "slack" else Problem(503)


def lock(team):
    return Refused("restricted_action_thread_locked") if team.platform.name == "slack" else Problem(403, 160005)


def fail(team, error, when):
    """Answers each such post with the error, and stores none. Returns the posts that met it."""
    met = []

    def fault(message):
        if when(message):
            met.append(message)
            raise error(team)

    team.platform.faults.append(fault)
    return met


async def follow(team, ai, *users):
    """Asks, and returns the channel message once the users follow the debate."""
    ruling = ai.hold(lambda call: call.asks_for("unresolved"))
    card = await team.ask("ana", QUESTION, mode="quick")
    for user in users:
        await (await team.click(user, card, "Follow")).told("one direct message")
    await team.sees(card, "Round 1")
    return card, ruling.gate


async def test_a_followers_failing_direct_message_holds_up_nothing_else(team, ai):
    card, ruling = await follow(team, ai, "cy", "di")
    failed = fail(team, outage, lambda message: team.platform.messages[message.channel] is team.direct("cy"))
    ruling.set()
    ballot = await team.sees(card, "What do we decide?")
    await until(lambda: failed and team.direct("di"))

    await (await team.click("bo", ballot, "REST")).told("Your vote")
    await team.close_vote("ana", ballot)
    await team.sees(card, "Outcome: REST")
    await team.shows(card, "Outcome: REST")
    assert team.direct("cy") == []

    team.platform.faults.clear()
    await until(lambda: team.direct("cy")[1:])
    assert [len(team.direct(user)) for user in ("cy", "di")] == [2, 2]  # the verdict, and the outcome


async def test_a_locked_thread_freezes_nothing_else_and_catches_up_once_unlocked(team, ai):
    card, ruling = await follow(team, ai, "cy")
    fail(team, lock, lambda message: card.id in (message.thread, message.channel))
    ruling.set()
    assert "The verdict is in" in (await until(lambda: team.direct("cy")))[0].text
    await until(lambda: team.direct("ana")[1:])

    details = await team.details("bo", card)
    await (await team.fill("bo", details, "Vote with a comment", choice="REST")).told("Your vote")
    await team.close_vote("ana", await team.details("ana", card))
    await team.shows(card, "Outcome: REST")
    assert team.headings(card) == ["Brief", "Round 1: Blind answers"]

    team.platform.faults.clear()
    await team.sees(card, "Outcome: REST")
    headings = [heading[:7] for heading in team.headings(card)]
    assert headings == ["Brief", "Round 1", "Verdict", "Will pa", "What do", "Outcome"]
    assert len(team.direct("ana")) == 2  # the verdict, and one alert

import pytest

from tests.standins.discord_payloads import SERVER_MEMBERS
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


@pytest.fixture(autouse=True)
def server_members_intent(world, monkeypatch):
    monkeypatch.setattr(world.discord, "application", {"flags": SERVER_MEMBERS})


async def test_groups_become_their_people_once_each_and_without_bots(team):
    eng, ops = await team.new_group("eng", ["bo", "cy", "moot"]), await team.new_group("ops", ["cy", "di"])
    card = await team.ask("ana", QUESTION, mode="quick", voters=f"{eng} {ops} {team.at('bo')}", quorum=3)
    await team.shows(card, "quorum 0 of 3")
    awaited = next(line for line in card.text.splitlines() if "Still to vote" in line)
    assert sorted(awaited.partition(": ")[2].split(", ")) == ["bo", "cy", "di"]
    await until(lambda: all(team.direct(user) for user in ("bo", "cy", "di")))
    assert not any(team.mentions(each) for each in [card, *team.thread(card)])


async def test_a_mention_of_the_bot_takes_groups_too(team):
    eng, ops = await team.new_group("eng", ["bo"]), await team.new_group("ops", ["cy"])
    await team.say("ana", f"{team.at('moot')} {QUESTION} --mode quick --voters {eng} {ops}")
    (card,) = await until(team.cards)
    await team.shows(card, "Still to vote: bo, cy")


async def test_whoever_cannot_see_the_channel_is_no_voter(team):
    private, eng = await team.new_channel(["ana", "bo"]), await team.new_group("eng", ["bo", "cy"])
    card = await team.ask("ana", QUESTION, private, mode="quick", voters=eng)
    await team.shows(card, "quorum 0 of 1")
    await until(lambda: team.direct("bo"))
    assert team.direct("cy") == []


async def test_a_group_that_cannot_serve_is_refused_with_the_cause(team, ai):
    crowd = await team.new_group("all", [f"p{number}" for number in range(1_001)])
    bots, pair = await team.new_group("bots", ["moot"]), await team.new_group("pair", ["bo", "cy"])
    for options, cause in (
        ({"voters": crowd}, "names 1001, and the limit is 200"),
        ({"voters": f"{pair} {bots}"}, "Nobody in @bots"),
        ({"voters": pair, "quorum": 3}, "cannot be met by 2"),
        ({"speakers": pair}, "@pair is a group"),
    ):
        assert QUESTION in (await (await team.debate("ana", QUESTION, **options)).told(cause)).text
    assert team.cards() == [] and ai.calls == []


async def test_where_groups_cannot_be_listed_the_remedy_is_named(team, world, monkeypatch):
    monkeypatch.setattr(world.slack, "scopes", world.slack.scopes - {"usergroups:read"})
    world.discord.application = {}
    asked = await team.debate("ana", QUESTION, voters=f"{team.at('cy')} {await team.new_group('eng', ['bo'])}")
    told = await asked.told("I cannot list the people in @eng")
    assert {"slack": "usergroups:read", "discord": "Server Members intent"}[team.platform.name] in told.text
    assert team.cards() == []

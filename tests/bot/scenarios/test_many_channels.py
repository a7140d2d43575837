"""The platform is asked about many channels or people together, and still at the moment of use."""

from engine.record import events as ev
from engine.record.verdict import Verdict
from tests.bot.scenarios.test_messages import only_discord, only_slack
from tests.standins.chat import id_of


async def spread_out(team, world):
    """Stores an open vote in each of twelve channels. Returns those of the private ones that bo is in."""
    channels = []
    for number, members in enumerate([None, ["ana", "bo"], ["ana"]] * 4):
        channels.append(channel := await team.new_channel(members))
        if team.platform.name == "slack" and not members:
            team.platform.conversations_join({"channel": channel})
        question = f"Heron {'hidden' if members == ['ana'] else 'shown'}{number}?"
        debate = await world.redis.store.create(ev.Opened(question=question, workspace=team.workspace, channel=channel))
        chosen = ev.ModeChosen(mode="quick", version=1, rounds=1, lineup={"models": []}, queue="moot")
        ruled = ev.Ruled(verdict=Verdict(choice="Yes", decision="Yes.", alternatives=["Yes"]), deadline=2e9)
        for event in (chosen, ruled):
            await world.redis.store._write(debate, event, {}, None)  # with no duty, so that nothing is posted
    return channels[1::3]


async def listed(team, user):
    return (await (await team.moot(user, "list")).told("Heron")).text


async def test_a_list_asks_about_no_single_channel_and_shows_what_the_reader_sees_now(team, world):
    private = await spread_out(team, world)
    await listed(team, "bo")
    before = team.platform.calls.copy()
    shown = await listed(team, "bo")
    assert shown.count("shown") == 8 and "hidden" not in shown
    if team.platform.name == "slack":
        made = team.platform.calls - before
        del made["users.info"]  # asked again whenever the last answer is two seconds old
        assert made.keys() == {"users.conversations"} and made.total() < 8, made
    await team.shut_out("bo", private[0])
    assert "shown1?" not in (shown := await listed(team, "bo")) and shown.count("shown") == 7


@only_slack
async def test_a_guest_sees_only_their_channels_and_a_refused_listing_hides_nothing(team, world):
    private = await spread_out(team, world)
    await team.let_in("guest", private[0])
    assert (await listed(team, "guest")).count("Heron") == 1
    team.platform.refuse("users.conversations", "internal_error", times=2)
    shown = await listed(team, "bo")
    assert shown.count("shown") == 8 and "hidden" not in shown


@only_discord
async def test_those_who_are_asked_are_looked_up_together(team, world):
    people = [f"asked{number}" for number in range(6)]
    card = await team.ask("ana", "Desks or benches?", ask=" ".join(map(team.at, people)))
    assert len((await world.redis.store.load(team.workspace, id_of(card))).informants) == 6
    fetched = {each.ids["user_id"] for each in team.platform.called("GET", "/members/{user_id}")}
    assert fetched.isdisjoint(map(team.user_id, people))
    team.leave("asked0")
    await (await team.debate("ana", "Tea or coffee?", ask=" ".join(map(team.at, people)))).told("asked0")

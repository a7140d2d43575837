from bot.slack import history
from bot.slack.history import Channel, Memory
from tests.standins.loopback import until


async def test_a_workspace_is_forgotten_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(history, "KEPT_SECONDS", 0.01)
    memory = Memory()
    memory.of("slack:T1").channels["C1"] = Channel()
    assert memory.of("slack:T1").channels
    await until(lambda: not memory.of("slack:T1").channels)


async def test_the_oldest_workspace_makes_room_and_one_alone_stops_growing():
    memory = Memory()
    for name in ("slack:T1", "slack:T2", "slack:T3"):
        memory.of(name).channels["C1"] = Channel(characters=history.MOST_CHARACTERS // 2)
    newest = memory.of("slack:T3")
    assert memory.has_room(newest)
    assert memory.of("slack:T2").channels and not memory.of("slack:T1").channels
    newest.channels["C2"] = Channel(characters=history.MOST_CHARACTERS)
    assert not memory.has_room(newest)

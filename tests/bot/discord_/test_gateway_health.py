import pytest

from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


@pytest.mark.parametrize("resumable", [True, False])
async def test_health_fails_while_the_gateway_is_cut_off_and_recovers(deploy, discord, models, resumable):
    moot = await deploy(discord, models)
    await moot.serve()
    team, discord.resumable = await discord.new_team(), resumable
    await discord.cut_off()
    await until(lambda: discord.turned_away)
    assert await moot.health() is False
    discord.reachable = True
    assert await until(moot.health) == {"redis": True, "discord": True}
    await team.ask("ana", QUESTION)


async def test_health_keeps_failing_when_the_gateway_is_cut_off_for_good(deploy, discord, models):
    moot = await deploy(discord, models)
    await moot.serve()
    await discord.cut_off()
    for tries in (1, 2):
        await until(lambda tries=tries: discord.turned_away >= tries)
        assert await moot.health() is False

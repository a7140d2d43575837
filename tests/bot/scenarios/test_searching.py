from tests.bot.scenarios.test_channels import QUESTION, change

STUDY = "In the trial, round trips fell by half."


async def test_the_asker_or_the_channel_has_any_mode_search(team, ai, world):
    world.web.add("study", STUDY)
    await team.sees(await team.ask("ana", QUESTION, mode="quick"), "What do we decide?")
    assert not ai.offered("web_search")

    await team.sees(await team.ask("ana", QUESTION, mode="quick", search=True), "What do we decide?")
    assert len(ai.offered("web_search")) == 1 and ai.asked(STUDY)

    await change(team, "Web search: In every mode", search=["The web"])
    await team.sees(await team.ask("ana", QUESTION, mode="quick"), "What do we decide?")
    assert len(ai.offered("web_search")) == 2

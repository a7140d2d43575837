from tests.bot.scenarios.steps import keep_for_the_workspace
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
FACT = "We run Zanzibar on four servers."
OPTIONS = ["REST on Zanzibar", "GraphQL", "Both"]


async def test_a_fact_reaches_the_brief_and_every_speaker_as_it_stands_when_the_debate_starts(team, ai):
    shown = await (await team.moot("bo", "context", "We run nothing. password = hunter2hunter2")).told("We run")
    assert "(bo)" in shown.text and "12 facts of 3,000 characters" in shown.text and "hunter2" not in shown.text
    card = await team.ask("ana", QUESTION)
    await (await team.fill("bo", shown, "We run", text=FACT)).told(FACT)

    await team.click("ana", card, "Full debate")
    await team.sees(card, "Verdict")
    assert FACT in (brief := await team.sees(card, "Standing facts")).text and "(bo)" in brief.text
    told = [*ai.asked_for("criteria"), *ai.in_round(1), *(call for call in ai.calls if not call.schema)]
    assert len(told) >= 5 and all(FACT in call.prompt for call in told)
    assert not ai.asked("We run nothing") and not ai.asked("hunter2")
    assert "None yet" in (await (await team.moot("bo", "context", channel=await team.new_channel())).told()).text


async def test_its_author_or_an_admin_removes_a_fact_and_only_an_admin_keeps_one_for_the_workspace(team):
    await (await team.moot("bo", "context", FACT)).told(FACT)
    shown = await (await team.moot("cy", "context", "remove 1")).told(FACT)
    assert "remove 1" not in shown.text
    await (await team.click("cy", shown, "We run")).told("Only bo, who wrote")
    await (await team.fill("bo", shown, "We run", place="The whole workspace")).told("Only an admin")
    await (await team.fill("admin", shown, "We run", place="Nowhere")).told("None yet")
    await (await team.click("bo", shown, "We run")).told("changed or removed")


async def test_a_fact_beyond_the_limit_is_refused_and_handed_back(team):
    await (await team.moot("bo", "context", "long " * 595)).told("long long")
    request = await team.moot("bo", "context", FACT)
    await request.told("at most 12 facts of 3,000 characters")
    assert FACT in request.text


async def test_the_workspace_facts_hold_in_another_channel_and_outlast_a_reinstall(team, ai):
    await keep_for_the_workspace(team, FACT)
    card = await team.ask("ana", QUESTION, await team.new_channel(["ana"]), mode="quick")
    await team.sees(card, f"{FACT} (admin)")
    await team.sees(card, "What do we decide?")

    if team.platform.name == "slack":
        await team.event({"type": "app_uninstalled"})
    else:
        await team.platform.dispatch("GUILD_DELETE", {"id": team.id})
        await team.platform.dispatch("GUILD_CREATE", team.guild())
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, f"{FACT} (admin)")
    await team.sees(card, "What do we decide?")


async def test_the_workspace_facts_stay_out_of_a_channel_with_guests_or_another_organisation(team, ai):
    await keep_for_the_workspace(team, FACT)
    if team.platform.name == "slack":
        channels = [await team.new_channel(["ana", "guest"]), await team.new_channel()]
        team.platform.channels[channels[1]].shared = True
    else:
        channels = [await team.new_channel(kind=2)]  # a voice channel, where Discord has guests
    for channel in channels:
        shown = await (await team.moot("admin", "context", channel=channel)).told("are not used here")
        refused = await team.fill("admin", shown, "Add a fact", text="More.", place="The whole workspace")
        await refused.told("from a channel with no guests")
        card = await team.ask("ana", QUESTION, channel, mode="quick")
        await team.shows(card, "Recommendation")
        posts = team.platform.messages[channel]
        await until(lambda posts=posts: any("are not used here" in each.text for each in posts))
        assert not any("Zanzibar" in each.text for each in [shown, *posts])
    assert not ai.asked("Zanzibar")


async def test_no_fact_reaches_whoever_writes_a_web_search(team, ai):
    ai.rule(lambda call: call.asks_for("options") and not call.asks_for("choice"), fields={"options": OPTIONS})
    await (await team.moot("bo", "context", FACT)).told(FACT)
    await team.sees(await team.ask("ana", QUESTION, mode="three-way"), "What do we decide?")
    assert ai.asked("You argue for this option: REST on Zanzibar") and ai.offered("web_search")
    assert not [call for call in ai.offered("web_search") if "Zanzibar" in call.prompt]

RUNNERS = "Should we move CI to self-hosted runners?"
RELATED = "Are self-hosted runners still right for CI?"
EARLIER = "An earlier debate of this team"


async def decide(team, question, channel=None, **options):
    card = await team.ask("ana", question, channel, mode="quick", **options)
    ballot = await team.sees(card, "What do we decide?")
    await (await team.press("cy", ballot, next(iter(ballot.buttons.values())))).told("Your vote")
    await team.close_vote("ana", ballot)
    await team.sees(card, "Closed by ana")
    return card


async def brief_of(team, question, channel=None):
    card = await team.ask("ana", question, channel, mode="quick")
    await team.sees(card, "What do we decide?")
    return await team.sees(card, "Brief")


async def test_a_decision_is_in_the_log_and_is_found_by_a_plain_question(team):
    await decide(team, RUNNERS)
    listed = await (await team.moot("bo", "list")).told("Decisions")
    log = listed.text.partition("Decisions")[2]
    assert RUNNERS in log and "Closed: REST" in log
    for question in ("what did we decide about CI", "CI는 어떻게 하기로 했지?"):
        await (await team.moot("bo", "search", question)).told(RUNNERS)


async def test_a_related_decision_from_a_public_channel_is_a_source_and_a_private_one_is_not(team, ai):
    public = await decide(team, RUNNERS, anonymous=True)
    await decide(team, "Move CI to self-hosted runners before the merger?", await team.new_channel(["ana", "cy"]))
    ai.calls.clear()

    brief = await brief_of(team, RELATED, await team.new_channel())
    assert "Earlier decisions" in brief.text and RUNNERS in brief.text and "Read:" not in brief.text
    assert public.id.replace(".", "") in str(team.links(brief))
    assert ai.asked("The team decided: ") and not ai.asked("merger") and not ai.asked(team.user_id("cy"))
    assert not [call for call in ai.asked_for("criteria") if EARLIER in call.prompt]


async def test_a_channel_with_guests_gets_no_decision_from_elsewhere(team, ai):
    slack = team.platform.name == "slack"
    mixed = await team.new_channel(["ana", "cy", "guest"]) if slack else await team.new_channel(kind=2)
    await decide(team, RUNNERS)
    card = await team.ask("ana", RELATED, mixed, mode="quick")
    await team.shows(card, "Recommendation")
    assert ai.asked(RELATED) and not ai.asked(EARLIER)

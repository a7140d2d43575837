from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"
CAPS = """
[policy]
daily_tokens = 900000
debates_per_person_per_hour = 3
[policy.deployment]
monthly_usd = 50
"""


async def change(team, expect="Channel settings", **values):
    shown = await (await team.moot("admin", "settings")).told("Channel settings")
    return await (await team.fill("admin", shown, "Change", **values)).told(expect)


async def test_anyone_reads_the_settings_an_admin_changes_them_and_the_form_keeps_the_rest(team):
    shown = await (await team.moot("bo", "settings")).told("Allowed modes: All")
    assert "Who picks the mode: Anyone" in shown.text and "Listening: On" in shown.text
    await (await team.click("bo", shown, "Change")).told("Only an admin")
    await change(team, "Allowed modes: cross-model, quick", modes=["Full debate", "Quick answer"])
    assert "Allowed modes: cross-model, quick" in (await change(team, "Listening: Off", listening="Off")).text
    await change(team, "must be one of the allowed modes", default_mode="Three views")


async def test_a_default_mode_starts_a_question_at_once_unless_it_names_another(team):
    await change(team, default_mode="Quick answer")
    for options, mode in (({}, "Quick answer"), ({"mode": "self-debate"}, "One-model debate")):
        card = await team.ask("ana", QUESTION, **options)
        await team.sees(card, "What do we decide?")
        await team.shows(card, f"Asked by ana · {mode}")
    await team.shows(await team.ask("ana", QUESTION, await team.new_channel()), "Full debate")


async def test_only_allowed_modes_are_offered_and_an_older_button_offers_those_instead(team):
    older = await team.ask("ana", QUESTION)
    await change(team, modes=["Three views", "Quick answer"])
    card = await team.ask("ana", QUESTION)
    offered = ["Quick answer", "Three views"]
    assert list(card.buttons) == [*offered, "Use chat history", "Add context", "Cancel", "Edit the question", "Details"]
    form = await team.debate("ana", "")
    assert "cross-model" not in str(await until(lambda: form.form))
    await (await team.debate("ana", QUESTION, mode="formal")).told("formal is not allowed in this channel")

    instead = await (await team.click("ana", older, "Full debate")).told("cross-model is not allowed")
    await team.click("ana", instead, "Quick answer")
    await team.sees(older, "What do we decide?")
    assert len(team.cards()) == 2


async def test_others_can_be_kept_from_picking_the_mode(team):
    await change(team, others_pick="Only the asker")
    card = await team.ask("ana", QUESTION)
    await (await team.click("bo", card, "Quick answer")).told("Only ana")
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "What do we decide?")


async def test_usage_shows_what_is_left_of_each_cap(deploy, platform, models):
    await (await deploy(platform, models, config=CAPS)).serve()
    team = await platform.new_team()
    await team.sees(await team.ask("ana", QUESTION, mode="quick"), "What do we decide?")
    usage = (await (await team.moot("ana", "usage")).told("What is left")).text
    used = int(usage.partition("· tokens ")[2].split()[0].replace(",", ""))
    assert used and f"This workspace: {900_000 - used:,} of 900,000 tokens left today" in usage
    assert "of $50.00 left this month" in usage and "You: 2 of 3" in usage
    await (await team.moot("bo", "usage")).told("You: 3 of 3")
    assert "What is left" not in (await (await team.moot("ana", "usage", "2020-01")).told()).text


async def test_help_fits_a_phone_and_the_rest_is_behind_a_button(team):
    shown = await (await team.moot("ana", "help")).told()
    assert "/debate REST" in shown.text.splitlines()[0] and len(shown.text) < 450
    assert "files" in shown.text and "Moot what did we decide" in shown.text
    assert "--ask" in shown.text and "--history" in shown.text
    rest = await team.click("ana", shown, "All modes and options")
    await rest.told("--quorum")
    await rest.told("settings")


async def test_a_lone_subcommand_word_opens_no_debate(team):
    answers = {
        "list": "Awaiting your vote",
        "LIST": "Decisions",
        "Settings": "Channel settings",
        "context": "Standing facts",
        "usage": "Usage in",
        "search": "Give some words",
        "delete": "Give the id",
        "suggest": "on, off",
        "Help": "Models argue it out",
    }
    for word, answer in answers.items():
        await (await team.debate("admin", word)).told(answer)
    assert team.cards() == []

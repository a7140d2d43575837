import asyncio
import signal
import time

from tests.standins.loopback import until


async def test_from_question_to_finding_it_again_with_a_restart_in_the_middle(deploy, models, platform):
    """One `moot serve` with no REDIS_URL: its own Redis and worker, and only the data folder in between."""
    moot = await deploy(platform, models)
    first, team = await moot.serve(), await platform.new_team()
    card = await team.ask("ana", "REST or GraphQL for the partner gateway?", hidden=True, vote="25s")
    await (await team.fill("bo", card, "Add context", text="Most partners use Java.")).told("Added")
    await team.click("ana", card, "Quick answer")
    ballot = await team.sees(card, "What do we decide?")
    deadline = time.monotonic() + 25  # at the latest
    await (await team.click("bo", ballot, "GraphQL")).told("Your vote")
    await team.shows(ballot, "1 voted, hidden")

    assert await moot.stop(first, signal.SIGTERM) == 0
    await asyncio.sleep(deadline - time.monotonic())  # the deadline passes while the bot is down
    await moot.serve()

    outcome = await team.sees(card, "Closed at the deadline")
    await until(lambda: "Outcome: GraphQL (GraphQL 1)" in card.text)
    _, record = await (await team.click("cy", outcome, "Decision record")).file()
    assert b"Most partners use Java." in record and b'Chosen option: "GraphQL"' in record
    await (await team.moot("cy", "search", "Partners gateway")).told("Closed: GraphQL")

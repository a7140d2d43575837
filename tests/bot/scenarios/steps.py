"""What several scenarios do."""

from tests.standins.chat import id_of
from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def ruled(team, question=QUESTION, channel=None, asker="ana", **options):
    card = await team.ask(asker, question, channel, mode="quick", **options)
    await team.sees(card, "What do we decide?")
    await team.shows(card, "Vote:")
    return card


async def decide(team, card, choice, voters=("bo",), closer="ana"):
    """Returns the outcome's post."""
    for voter in voters:
        await (await team.vote(voter, card, choice)).told("Your vote")
    await team.close_vote(closer, card)
    return await team.sees(card, f"Outcome: {choice}")


async def debate_again(team, card, user="ana", fact="A partner left."):
    before = len(team.cards(card.channel))
    await team.fill(user, await team.sees(card, "Verdict"), "Debate again", text=fact)
    (again,) = await until(lambda: team.cards(card.channel)[before:])
    await team.sees(again, fact)
    await team.click(user, again, "Quick answer")
    await team.shows(again, "Vote:")
    return again


async def exported(team, post, label, user="bo"):
    return (await (await team.click(user, post, label)).file())[1].decode()


async def written_to(team, user, text):
    return await until(
        lambda: [each for each in team.direct(user) if text in each.text], explain=lambda: team.direct(user)
    )


async def delete(team, card, user="ana"):
    asked = await (await team.moot(user, "delete", id_of(card), card.channel)).told("Delete “")
    await (await team.click(user, asked, "Delete for good")).told("Deleted")
    return asked


async def keep_for_the_workspace(team, text):
    shown = await (await team.moot("admin", "context")).told("Standing facts")
    kept = await team.fill("admin", shown, "Add a fact", text=text, place="The whole workspace")
    assert "Standing facts" in (await kept.told(text)).text  # a refusal would hand the text back too


async def no_debate_is_run(world):
    return not await world.redis.client.zcard("rq:wip:moot")

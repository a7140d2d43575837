from tests.standins.loopback import until

QUESTION = "REST or GraphQL for our public API?"


async def test_the_rest_of_a_long_question_is_in_the_thread_before_a_mode_is_chosen(deploy, redis, platform, models):
    moot = await deploy(platform, models, REDIS_URL=redis.url)
    await moot.serve()
    team = await platform.new_team()
    card = await team.ask("ana", f"{'We have many partners. ' * 40}{QUESTION}")
    await until(lambda: redis.client.llen(f"rq:queue:moot-{platform.name}"))  # at once: no worker is there to sweep
    await moot.worker()
    await team.sees(card, QUESTION)
    assert models.calls == []


async def test_a_debate_that_is_reopened_twice_hears_both_facts(team, ai):
    facts = ["Our biggest partner left.", "The partner came back."]
    card = await team.ask("ana", QUESTION, mode="quick")
    for fact in facts:
        await (await team.fill("bo", await team.sees(card, "Verdict"), "Debate again", text=fact)).told("Pick a mode")
        card = team.cards()[-1]
        ai.calls.clear()
        await team.click("bo", card, "Quick answer")
    await team.sees(card, "Verdict")
    assert all(fact in ai.calls[0].prompt for fact in facts)

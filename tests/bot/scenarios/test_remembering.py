from tests.bot.scenarios.steps import id_of
from tests.standins.loopback import until


async def decided(team, question, channel=None):
    card = await team.ask("ana", question, channel, mode="quick")
    await team.shows(card, "REST. Some reasons")
    return card


async def test_search_finds_korean_past_its_particles_and_a_similar_question_links_back(team):
    old = await decided(team, "결제 서비스의 데이터베이스를 바꿀까요?")
    assert id_of(old) in (await (await team.moot("bo", "search", "데이터베이스 결제")).told()).text
    assert "None." in (await (await team.moot("bo", "search", "kubernetes")).told()).text
    again = await team.ask("bo", "결제 서비스 데이터베이스를 지금 바꿀까요?")
    assert old.id.replace(".", "") in again.text


async def test_search_finds_a_word_that_only_the_answer_has(team, ai):
    ai.rule(lambda call: call.asks_for("faults"), fields={"answer": "Use REST behind **Varnish**."})
    card = await decided(team, "REST or GraphQL?")
    assert id_of(card) in (await (await team.moot("bo", "search", "varnish")).told()).text


async def test_nobody_finds_a_debate_whose_channel_they_cannot_see(team):
    secret = await team.new_channel(["ana"])
    card = await decided(team, "Should we acquire the competitor?", secret)
    for name, argument in (("search", "acquire competitor"), ("list", "")):
        assert id_of(card) in (await (await team.moot("ana", name, argument)).told()).text
        assert id_of(card) not in (await (await team.moot("bo", name, argument)).told()).text
    await (await team.moot("admin", "delete", id_of(card))).told("There is no debate")
    await (await team.moot("bo", "usage")).told("Channels that you cannot see: debates 1 · calls 6")
    assert "similar" not in (await team.ask("ana", "Should we acquire the competitor?")).text

    stranger = await team.platform.new_team()
    assert "None." in (await (await stranger.moot("ana", "search", "acquire competitor")).told()).text


async def test_the_list_drops_a_debate_once_i_have_voted(team):
    card = await decided(team, "Move the office?")
    assert id_of(card) in (await (await team.moot("bo", "list")).told("Awaiting your vote")).text
    ballot = await team.ballot(card)
    await (await team.click("bo", ballot, "REST")).told("Your vote")
    assert id_of(card) not in (await (await team.moot("bo", "list")).told()).text


async def test_deleting_leaves_no_trace_in_redis(team, world):
    card = await decided(team, "Rename the zebra project?")
    ballot = await team.ballot(card)
    await (await team.moot("bo", "delete", id_of(card))).told("Only ana")
    confirmation = await (await team.moot("ana", "delete", id_of(card).upper())).told("Delete “Rename")
    await (await team.click("ana", confirmation, "Delete for good")).told("Deleted")

    async def only_counts_are_left():
        return {key.split(":")[3] for key in await world.redis.client.keys(f"moot:{team.workspace}:*")} == {
            "usage",
            "spent",
        }

    await until(only_counts_are_left)
    assert team.cards() == team.thread(card) == team.direct("ana") == []
    await (await team.click("bo", ballot, "REST")).told("may have been deleted")

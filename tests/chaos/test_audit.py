from jobs.storage import keys
from tests.chaos.audit import Audit
from tests.standins.chat import id_of


async def test_the_audit_notices_a_lost_a_doubled_and_a_misplaced_post(deploy, redis, platform, models):
    await (await deploy(platform, models, REDIS_URL=redis.url)).start()
    team = await platform.new_team()
    card = await team.ask("ana", "REST or GraphQL?", mode="cross-model")
    await team.sees(card, "What do we decide?")
    debate = await redis.store.load(team.workspace, id_of(card))
    journal = await redis.client.lrange(keys.of_debate(team.workspace, debate.id, "log"), 0, -1)
    posts = list(team.thread(card))

    def faults_in(thread):
        team.thread = lambda card: thread
        audit = Audit(thaws=[])
        audit.posts(debate, journal, team)
        return " ".join(audit.faults)

    assert faults_in(posts) == ""
    for index, post in enumerate(posts):
        before, after = posts[:index], posts[index + 1 :]
        assert "lacks" in faults_in([*before, *after])
        assert "repeated" in faults_in([*before, post, post, *after])
        if after:
            assert "out of place" in faults_in([*before, *after, post])

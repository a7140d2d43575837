import asyncio

from tests.standins.loopback import until


async def test_in_a_crowded_channel_new_debates_go_before_replies_and_a_wait_is_said(deploy, redis, models, platform):
    await (await deploy(platform, models, REDIS_URL=redis.url)).start()
    team, posts, count = await platform.new_team(), [], 14
    platform.on_post = posts.append
    asked = await asyncio.gather(
        *(team.debate(f"asker{n}", f"REST or GraphQL {n}?", mode="quick") for n in range(count))
    )
    await until(lambda: len(team.cards()) == count)
    told = [request for request in asked if any("no need to ask again" in reply.text for reply in request.replies)]
    assert 1 <= len(told) <= count - 5
    if platform.name == "slack":  # there a channel and its threads share one limit
        assert sum(bool(post.thread) for post in posts[:count]) <= 2

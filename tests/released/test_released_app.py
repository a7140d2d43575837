"""A Slack app that was installed from the released manifest, and the threads that the release posted."""

from tests.released.restore import FORMAT_1
from tests.standins.loopback import until

SCOPES = """commands chat:write chat:write.public channels:join channels:history groups:history im:write im:history
    channels:read groups:read users:read files:read files:write app_mentions:read"""
EVENTS = "app_mention app_home_opened message.channels message.groups app_uninstalled tokens_revoked"
MANIFEST = {
    "features": {"app_home": {"messages_tab_read_only_enabled": True}},
    "oauth_config": {"scopes": {"bot": SCOPES.split()}},
    "settings": {"event_subscriptions": {"bot_events": EVENTS.split()}},
}


async def test_only_mentions_count_in_an_old_thread_and_a_new_one_is_heard(deploy, redis, slack, models):
    slack.install(MANIFEST)
    await FORMAT_1.restore_redis(redis.client)
    team = await FORMAT_1.restore_team(slack)
    cards, old = team.cards(), FORMAT_1.card_of(team, "slack-voting")
    await (await deploy(slack, models, REDIS_URL=redis.url)).start()

    await team.say("bo", "Between us.", under=old)
    await team.say("bo", f"{team.at('moot')} Who pays?", under=old)
    await until(lambda: any(each.author == "bot" and "Who pays?" in each.text for each in team.thread(old)))
    await team.say("bo", f"Still between us. {team.at('cy')}", under=old)
    assert team.cards() == cards

    await team.say("ana", f"{team.at('moot')} Tabs or spaces?")
    (card,) = await until(lambda: team.cards()[len(cards) :])
    reply, request = await team.say("cy", "The linter wants spaces.", under=card)
    await team.shows(card, "Context added so far: 1")
    await team.click("ana", card, "Quick answer")
    await team.sees(card, "Verdict")
    assert models.asked("The linter wants spaces.") and not models.asked("etween us")
    assert not reply.reactions and request.replies == []

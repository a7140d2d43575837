import pytest


@pytest.fixture
async def moot(deploy, slack, models):
    deployment = await deploy(slack, models)
    await deployment.serve()
    return deployment


@pytest.fixture
async def team(moot, slack):
    return await slack.new_team()

"""`moot delete` and `moot withdraw`, and what they leave on disk."""

import pytest

from tests.bot.scenarios.steps import QUESTION, id_of, ruled
from tests.privacy.parrot import parrot
from tests.standins.loopback import until


def on_disk(moot):
    files = [path for path in (moot.folder / "data").rglob("*") if path.is_file() and path.suffix != ".log"]
    return "".join(path.read_bytes().decode("latin-1") for path in files)


@pytest.fixture
async def moot(deploy, models):
    parrot(models)
    return await deploy(models)


async def test_deleting_leaves_nothing_in_the_archive_or_in_the_files_of_redis(moot):
    debate = (await moot.run("run", "Alder or Birch for zq1x?", "--mode", "roundtable", "--json")).json["id"]
    assert list((moot.folder / "data/archive").glob("*.md")) and "zq1x" in on_disk(moot)
    deleted = await moot.run("delete", debate)
    assert deleted.code == 0 and "cannot call back" in " ".join(deleted.out.split())
    assert "zq1x" not in on_disk(moot)


async def test_withdrawing_lists_what_one_said_and_erases_the_one_that_is_named(moot):
    debate = (await moot.run("run", QUESTION, "--mode", "quick", "--json")).json["id"]
    for text in ("We have zq1x.", "We have zq2x."):
        assert (await moot.run("add", debate, text)).code == 0
    listed = (await moot.run("withdraw", debate)).out
    assert listed.index("zq1x") < listed.index("zq2x")
    assert (await moot.run("withdraw", debate, "3")).code == 2
    assert (await moot.run("withdraw", debate, "1")).code == 0
    exported = (await moot.run("export")).out
    assert "zq1x" not in exported + on_disk(moot) and "zq2x" in exported


async def test_an_operator_withdraws_for_someone_who_has_left(deploy, redis, slack, models):
    parrot(models)
    moot = await deploy(slack, models, REDIS_URL=redis.url)
    await moot.start()
    team = await slack.new_team()
    card = await ruled(team)
    await team.tell("bo", card, "I look after zq1x.")
    await team.sees(card, "Revised answer")
    whose = ("--workspace", team.workspace, "--person", team.user_id("bo"))
    assert (await moot.run("withdraw", id_of(card), "1", *whose)).code == 0
    await until(lambda: not [each for each in team.thread(card) if each.author == "bot" and "zq1x" in each.text])


async def test_withdrawing_a_file_takes_all_that_was_read_from_it(moot):
    (moot.folder / "pay.csv").write_text("Pay of zq1x\n\nName,Pay\nzq2x,10\nzq3x,20\n")
    debate = (await moot.run("run", QUESTION, "--mode", "quick", "--file", "pay.csv", "--json")).json["id"]
    assert (await moot.run("withdraw", debate)).out.count("pay.csv") == 1
    assert (await moot.run("withdraw", debate, "1")).code == 0
    assert "zq" not in (await moot.run("export")).out

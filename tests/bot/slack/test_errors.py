import re
from collections import Counter
from pathlib import Path

import pytest

from bot.slack import errors
from bot.slack.api import SlackApi
from bot.views.words import Wording
from jobs.service import Blocked, Missing, Rejected, Throttled, Uncertain
from tests.standins import slack_spec
from tests.standins.loopback import until
from tests.standins.slack import TOKEN
from tests.standins.slack_methods import REFUSED_BLOCK, Methods

QUESTION = "REST or GraphQL for our public API?"
CLASSES = [errors.NOT_NOW, errors.UNCERTAIN, *errors.CURES.values(), errors.GONE, errors.REJECTED]
METHODS = [name.replace("_", ".") for name in vars(Methods) if not name.startswith("_")]


def test_the_stand_in_has_every_method_that_moot_calls():
    source = "".join(path.read_text() for path in (Path(__file__).parents[3] / "bot/slack").glob("*.py"))
    called = set(re.findall(r'"((?:chat|conversations|files|usergroups|users|views)_[a-z][a-zA-Z_]+)"', source))
    called -= {"users_select", "files_upload_v2"}  # an element of a form, and the SDK's name for three requests
    assert len(called) > 10 and {name.replace("_", ".") for name in called} <= set(METHODS)


@slack_spec.needs_specs
def test_every_listed_error_has_one_class_and_none_is_made_up():
    listed = set().union(*map(slack_spec.errors, METHODS))
    assert Counter(code for codes in CLASSES for code in codes) == Counter(listed)


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("ratelimited", Throttled),
        ("team_added_to_org", Throttled),
        ("org_login_required", Throttled),
        ("external_channel_migrating", Throttled),
        ("update_failed", Uncertain),
        ("internal_error", Uncertain),
        ("is_inactive", Blocked),
        ("ekm_access_denied", Blocked),
        ("message_not_found", Missing),
        ("edit_window_closed", Rejected),
    ],
)
async def test_an_error_is_translated_and_logged(slack, caplog, code, kind):
    async def token_of(workspace):
        return TOKEN

    slack.retry_after = 42
    slack.refuse("chat.update", code)
    api = SlackApi(slack.env["SLACK_API_URL"], token_of)
    async with api.session:
        with pytest.raises(kind) as raised:
            await api.call("any", "chat_update", channel="C1", ts="1.2", text="Hello")
    assert f"chat.update: {code}" in caplog.text
    assert code != "ratelimited" or raised.value.seconds == 42


def test_every_cure_has_words():
    assert all(Wording()(key, scope="a", detail="b") for key in errors.CURES)


async def test_a_refused_block_is_logged_and_told_by_its_cause(moot, slack, team, models):
    cause = f"chat.postMessage: invalid_blocks at {REFUSED_BLOCK}"
    slack.refuse("chat.postMessage", "invalid_blocks")
    told = await (await team.debate("ana", QUESTION, mode="quick")).told(cause)
    assert "gone" not in told.text and QUESTION in told.text and models.calls == []
    assert cause in moot.logs and QUESTION not in moot.logs

    slack.refuse("chat.postMessage", "msg_blocks_too_long", when=lambda body: body["text"].startswith("Round 1"))
    await team.ask("ana", QUESTION, mode="quick")
    assert "chat.postMessage: msg_blocks_too_long" in (await until(lambda: team.direct("ana")))[0].text


async def test_a_verdict_that_meets_a_migration_is_posted_later(slack, team):
    slack.refuse("chat.postMessage", "team_added_to_org", times=1, when=lambda body: body["text"].startswith("Verdict"))
    card = await team.ask("ana", QUESTION, mode="quick")
    await team.sees(card, "What do we decide?")
    assert team.headings(card)[:3] == ["Brief", "Round 1: Blind answers", "Verdict"]
    assert not any("could not post" in each.text for each in team.direct("ana"))


async def test_a_refused_edit_goes_plain(slack, team):
    slack.refuse("chat.update", "invalid_blocks", when=lambda body: "context" in [b["type"] for b in body["blocks"]])
    await team.shows(await team.ask("ana", QUESTION, mode="quick"), "Recommendation")


async def test_a_private_answer_outlasts_its_response_url_and_a_refused_block(slack, team):
    slack.refuse("response_url", "expired_url")
    for method in ("chat.postEphemeral", "chat.postMessage"):
        slack.refuse(method, "invalid_blocks", when=lambda body: len(body["blocks"]) > 1)
    await (await team.moot("ana", "list")).told("None")


async def test_a_late_form_is_offered_again_and_a_refused_form_or_file_says_why(slack, team):
    slack.refuse("views.open", "expired_trigger_id")
    offer = await (await team.debate("ana", "")).told("Press the button")
    slack.refuse("views.open", "view_too_large")
    await (await team.click("ana", offer, "")).told("views.open: view_too_large")

    slack.refuse("files.getUploadURLExternal", "file_uploads_disabled")
    verdict = await team.sees(await team.ask("ana", QUESTION, mode="quick"), "Verdict")
    told = await (await team.click("ana", verdict, "Data (JSON)")).told("file_uploads_disabled")
    assert "A Slack admin" in told.text and "scope" not in told.text

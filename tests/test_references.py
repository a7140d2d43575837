"""Holds the stand-ins, and all that Moot sent them in an earlier run of the suite, against the services' references."""

import json
from pathlib import Path

import pytest

from tests import shared
from tests.standins import discord_spec, slack_spec
from tests.standins.slack_methods import Methods

SHARES = 4  # of the exchanges, so that they can be checked side by side
SLACK_METHODS = [name.replace("_", ".") for name in vars(Methods) if not name.startswith("_")]


@slack_spec.needs_specs
def test_the_slack_stand_in_asks_for_the_scopes_that_the_reference_lists():
    for method in SLACK_METHODS:
        listed = slack_spec.listed_scopes(method)
        asked = {slack_spec.scope(method, kind) for kind in ("public", "private", "direct")} - {None}
        assert asked == {each for each in listed if not each.startswith("mpim:")}, method


def noted_checks():
    """Each different check, with a test that called for it."""
    tests = {}
    for path in sorted(Path(shared.EXCHANGES).glob("*.jsonl")):
        with path.open(encoding="utf-8") as file:
            for noted in map(json.loads, file):
                tests[json.dumps([noted["check"], noted["arguments"]])] = noted["test"]
    return tests


def fault_in(check, arguments):
    if check == "slack arguments":
        return slack_spec.wrong_arguments(*arguments)
    if check == "slack error":
        return "" if slack_spec.may_answer(*arguments) else "the method never answers so"
    validate = discord_spec.check_request if check == "discord request" else discord_spec.check_response
    try:
        validate(*arguments)
    except discord_spec.Invalid as invalid:
        return str(invalid)
    return ""


@shared.needs(shared.SPECS)
@pytest.mark.skipif(not shared.EXCHANGES, reason="needs a run of the suite that was noted in MOOT_EXCHANGES")
@pytest.mark.parametrize("share", range(SHARES))
def test_every_exchange_of_the_suite_is_as_the_references_say(share):
    noted = list(noted_checks().items())[share::SHARES]
    assert noted, "The run noted nothing."
    faults = []
    for line, test in noted:
        if fault := fault_in(*json.loads(line)):
            faults.append(f"{test}: {line[:100]}: {fault}")
    assert faults == []

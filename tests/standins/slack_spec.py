"""Each method's arguments, scopes and errors, from Slack's reference (slack-ruby/slack-api-ref) where it is at hand."""

import json
import os
from functools import cache
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("MOOT_SPECS", Path(__file__).parents[3] / "shared/specs")) / "slack-methods"
needs_specs = pytest.mark.skipif(not FOLDER.exists(), reason="needs the reference of Slack's methods in MOOT_SPECS")

# Slack's pages list these for every method, and the files leave them out.
COMMON_ERRORS = {
    *("access_denied", "accesslimited", "account_inactive", "deprecated_endpoint", "ekm_access_denied"),
    *("enterprise_is_restricted", "fatal_error", "internal_error", "invalid_arg_name", "invalid_arguments"),
    *("invalid_array_arg", "invalid_auth", "invalid_charset", "invalid_form_data", "invalid_post_type"),
    *("method_deprecated", "missing_post_type", "missing_scope", "no_permission", "not_allowed_token_type"),
    *("not_authed", "org_login_required", "ratelimited", "request_timeout", "service_unavailable"),
    *("team_access_not_granted", "team_added_to_org", "token_expired", "token_revoked", "two_factor_setup_required"),
}
_SCOPE_FAMILY = {"public": "channels:", "private": "groups:", "direct": "im:"}


@cache
def _spec(method):
    path = FOLDER / f"{method}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def errors(method):
    return COMMON_ERRORS | set((_spec(method) or {}).get("errors", ()))


def may_answer(method, code):
    return _spec(method) is None or code in errors(method)


def scope(method, channel_kind):
    """Where the method lists several, the kind of channel picks one. None if it needs none."""
    listed = (_spec(method) or {}).get("scope", {}).get("bot", [])
    if method.startswith("usergroups."):  # known without the reference too, since a test takes it away
        return "usergroups:read"
    if len(listed) > 1:
        listed = [each for each in listed if each.startswith(_SCOPE_FAMILY[channel_kind])]
    return next(iter(listed), None)


def wrong_arguments(method, given):
    """Those that it does not take, and those that it needs and did not get."""
    if _spec(method) is None:
        return set()
    arguments = _spec(method)["args"]
    return (set(given) - set(arguments["properties"])) | (set(arguments.get("required", ())) - {"token", *given})

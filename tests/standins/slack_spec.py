"""Each method's scopes, and from Slack's reference (slack-ruby/slack-api-ref) its arguments and errors."""

import json
from functools import cache

from tests import shared

FOLDER = shared.SPECS / "slack-methods"
needs_specs = shared.needs(FOLDER)

# Slack's pages list these for every method, and the files leave them out.
COMMON_ERRORS = {
    *("access_denied", "accesslimited", "account_inactive", "deprecated_endpoint", "ekm_access_denied"),
    *("enterprise_is_restricted", "fatal_error", "internal_error", "invalid_arg_name", "invalid_arguments"),
    *("invalid_array_arg", "invalid_auth", "invalid_charset", "invalid_form_data", "invalid_post_type"),
    *("method_deprecated", "missing_post_type", "missing_scope", "no_permission", "not_allowed_token_type"),
    *("not_authed", "org_login_required", "ratelimited", "request_timeout", "service_unavailable"),
    *("team_access_not_granted", "team_added_to_org", "token_expired", "token_revoked", "two_factor_setup_required"),
}
_READ = {"public": "channels:read", "private": "groups:read", "direct": "im:read"}
_HISTORY = {"public": "channels:history", "private": "groups:history", "direct": "im:history"}
# By method, or else by its family. Moot acts on a missing scope, so the stand-in knows these without the reference.
_SCOPES = {
    "chat": "chat:write",
    "chat.getPermalink": None,
    "conversations": _READ,
    "conversations.history": _HISTORY,
    "conversations.join": "channels:join",
    "conversations.open": {"public": "channels:manage", "private": "groups:write", "direct": "im:write"},
    "conversations.replies": _HISTORY,
    "files": "files:write",
    "files.info": "files:read",
    "reactions": "reactions:write",
    "usergroups": "usergroups:read",
    "users": "users:read",
    "users.conversations": _READ,
}


@cache
def _spec(method):
    path = FOLDER / f"{method}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else None


def errors(method):
    return COMMON_ERRORS | set((_spec(method) or {}).get("errors", ()))


def may_answer(method, code):
    if not FOLDER.exists():
        shared.put_off("slack error", method, code)
    return _spec(method) is None or code in errors(method)


def scope(method, channel_kind):
    """The bot scope that the method needs in this kind of channel, or None."""
    needed = _SCOPES.get(method, _SCOPES.get(method.partition(".")[0]))
    return needed[channel_kind] if isinstance(needed, dict) else needed


def listed_scopes(method):
    return (_spec(method) or {}).get("scope", {}).get("bot", [])


def wrong_arguments(method, given):
    """Those that it does not take, and those that it needs and did not get."""
    if not FOLDER.exists():
        shared.put_off("slack arguments", method, sorted(given))
    if _spec(method) is None:
        return set()
    arguments = _spec(method)["args"]
    return (set(given) - set(arguments["properties"])) | (set(arguments.get("required", ())) - {"token", *given})

"""What each of Slack's errors means for Moot: it passes by itself, a person can cure it, or it is final."""

import logging
import re
from typing import Any

import aiohttp
from slack_sdk.errors import SlackApiError, SlackRequestError

from jobs.service import Blocked, Missing, Rejected, Throttled, Uncertain

PlatformError = (Blocked, Missing, Rejected, Throttled, Uncertain)
SDK_ERRORS = (SlackApiError, SlackRequestError, aiohttp.ClientError, TimeoutError)  # before they are translated
PAUSE_SECONDS = 10  # where Slack names no wait
log = logging.getLogger(__name__)


def _codes(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Passing. After the first kind nothing was done; after the second, something may have been.
NOT_NOW = _codes("""
    ratelimited rate_limited message_limit_exceeded team_added_to_org org_login_required external_channel_migrating
    streaming_state_conflict
""")
UNCERTAIN = _codes("""
    internal_error fatal_error service_unavailable request_timeout update_failed fetch_members_failed
    file_update_failed unable_to_share_files list_record_comment_fetch_failed invalid_cursor hash_conflict
""")

# Curable, under the catalogue entry that says how.
CURES = {
    "blocked.slack_invite": _codes("not_in_channel channel_not_found invalid_channel"),
    "blocked.archived": _codes("is_archived is_inactive restricted_action_thread_locked thread_locked"),
    "blocked.slack_restricted": _codes("""
        restricted_action restricted_action_non_threadable_channel restricted_action_read_only_channel
        restricted_action_thread_only_channel posting_to_channel_denied channel_is_limited_access
    """),
    "blocked.slack_scope": _codes("missing_scope"),
    "blocked.slack_manifest": _codes("messages_tab_disabled not_enabled"),
    "blocked.token": _codes("""
        invalid_auth not_authed token_revoked token_expired account_inactive not_allowed_token_type team_not_found
    """),
    "blocked.slack_admin": _codes("""
        access_denied accesslimited app_access_restricted ekm_access_denied enterprise_is_restricted no_permission
        team_access_not_granted two_factor_setup_required too_many_members storage_limit_reached
        file_uploads_disabled file_uploads_except_images_disabled file_upload_size_restricted file_type_not_allowed
        blocked_file_type file_deleting_disabled slack_connect_blocked_file_type
        slack_connect_file_upload_sharing_blocked
    """),
}

# Final: what the request names is gone, or the request will never be taken as it is.
GONE = _codes("""
    message_not_found thread_not_found cannot_reply_to_message file_not_found file_deleted file_is_deleted
""")
STALE_TRIGGER = _codes("expired_trigger_id exchanged_trigger_id invalid_trigger_id")
REJECTED = STALE_TRIGGER | _codes("""
    invalid_blocks invalid_blocks_format invalid_message invalid_view invalid_attachments block_mismatch no_text
    msg_too_long msg_blocks_too_long view_too_large markdown_text_conflict too_many_attachments
    too_many_contact_cards attachment_payload_limit_exceeded duplicate_external_id
    invalid_metadata_format invalid_metadata_schema invalid_metadata_filter_keys metadata_too_large
    metadata_must_be_sent_from_app

    invalid_arguments invalid_arg_name invalid_array_arg invalid_charset invalid_form_data invalid_post_type
    missing_post_type missing_argument invalid_limit invalid_types invalid_ts_latest invalid_ts_oldest
    deprecated_endpoint method_deprecated method_not_supported_for_channel_type not_implemented missing_profile_id

    cant_update_message cant_delete_message cant_broadcast_message no_dual_broadcast_content_update
    edit_window_closed as_user_not_supported send_on_behalf_not_allowed duplicate_channel_not_found
    duplicate_message_not_found draft_already_deleted draft_already_sent draft_has_conflict draft_not_found

    user_not_found user_not_visible user_disabled user_not_in_channel invalid_user_combination not_enough_users
    too_many_users users_list_not_supplied users_not_found invalid_team limit_required no_such_subteam
    plan_upgrade_required

    already_reacted no_reaction bad_timestamp invalid_name no_item_specified not_reactable no_access
    too_many_emoji too_many_reactions file_comment_not_found

    not_visible template_not_visible cant_delete_file delete_not_allowed missing_file_data alt_txt_too_large
    snippet_too_large unknown_snippet_type unknown_subtype channels_limit_exceeded file_share_limit_reached
    max_file_sharing_exceeded canvas_globally_disabled canvas_disabled_user_team canvas_disabled_file_team
    slack_connect_canvas_sharing_blocked slack_connect_clip_sharing_blocked
    slack_connect_file_link_sharing_blocked slack_connect_lists_sharing_blocked
""")


class Cause(Exception):
    """The method and the code of a failed request, without its contents. It is the `__cause__` of what is raised."""

    def __init__(self, method: str, code: str, pointers: tuple[str, ...] = ()) -> None:
        self.method = method
        self.code = code
        self.pointers = pointers

    def __str__(self) -> str:
        where = f" at {', '.join(self.pointers)}" if self.pointers else ""
        return f"{self.method}: {self.code}{where}"


def code_of(error: Exception) -> str:
    return error.__cause__.code if isinstance(error.__cause__, Cause) else ""


def is_about_a_picture(error: Exception) -> bool:
    """Whether Slack refused the file of an image block, as it does until it has processed a new one."""
    return isinstance(error.__cause__, Cause) and any("slack_file" in each for each in error.__cause__.pointers)


def translated(error: SlackApiError) -> tuple[Exception, Cause]:
    """Turns an SDK error into one of a `Publisher`'s errors, and its cause."""
    response = error.response
    data = getattr(response, "data", None)
    answer = data if isinstance(data, dict) else {}
    if getattr(response, "status_code", 0) == 429:
        answer = {"error": "ratelimited"}
    method = str(getattr(response, "api_url", None) or response.url).rpartition("/")[2].partition("?")[0]
    cause = Cause(method, answer.get("error", "no answer"), _pointers(answer))

    if cause.code in NOT_NOW:
        return Throttled(float(response.headers.get("Retry-After", PAUSE_SECONDS))), cause
    if cause.code in UNCERTAIN or "error" not in answer:
        return Uncertain(str(cause)), cause
    if cause.code in GONE:
        return Missing(str(cause)), cause
    for key, codes in CURES.items():
        if cause.code in codes:
            return Blocked(key, scope=answer.get("needed", ""), detail=str(cause)), cause
    if cause.code not in REJECTED:
        log.warning("Slack gave an error that Moot does not know, and takes for final: %s", cause)
    return Rejected(str(cause)), cause


def _pointers(answer: dict[str, Any]) -> tuple[str, ...]:
    """Up to three JSON pointers to what Slack refused. Most methods give them only inside their messages."""
    found = []
    for issue in [*answer.get("errors", []), *answer.get("response_metadata", {}).get("messages", [])]:
        if isinstance(issue, str):
            found += re.findall(r"\[json-pointer:([\w/]*)\]", issue)
        elif pointer := issue.get("pointer"):
            found.append(pointer)
    return tuple(dict.fromkeys(found))[:3]

"""A second opinion on Block Kit: what Moot sent is rebuilt from blockkit's classes, which know Slack's limits."""

from blockkit import core as blockkit

asked = True  # the benchmark does without it, since it would take CPU from what is measured
_BY_TYPE = {
    "actions": blockkit.Actions,
    "button": blockkit.Button,
    "context": blockkit.Context,
    "date": blockkit.RichDateEl,
    "header": blockkit.Header,
    "home": blockkit.Home,
    "file_input": blockkit.FileInput,
    "image": blockkit.Image,
    "input": blockkit.Input,
    "link": blockkit.RichLinkEl,
    "modal": blockkit.Modal,
    "multi_static_select": blockkit.MultiStaticSelect,
    "overflow": blockkit.Overflow,
    "plain_text_input": blockkit.PlainTextInput,
    "raw_text": blockkit.RawText,
    "rich_text": blockkit.RichText,
    "rich_text_list": blockkit.RichTextList,
    "rich_text_preformatted": blockkit.RichTextPreformatted,
    "rich_text_quote": blockkit.RichTextQuote,
    "rich_text_section": blockkit.RichTextSection,
    "section": blockkit.Section,
    "static_select": blockkit.StaticSelect,
    "table": blockkit.Table,
    "text": blockkit.RichTextEl,
    "multi_users_select": blockkit.MultiUsersSelect,
    "users_select": blockkit.UsersSelect,
}
_BY_FIELD = {  # objects that do not name their type
    "": blockkit.Message,
    "initial_option": blockkit.Option,
    "initial_options": blockkit.Option,
    "options": blockkit.Option,
    "slack_file": blockkit.SlackFile,
    "style": blockkit.RichStyle,
}


def _rebuilt(node, field=""):
    if isinstance(node, list):
        return [_rebuilt(each, field) for each in node]
    if not isinstance(node, dict):
        return node
    fields = {name: _rebuilt(value, name) for name, value in node.items()}
    kind = fields.pop("type", None)
    if kind in ("plain_text", "mrkdwn"):
        return blockkit.Text(type=kind, **fields)
    if kind is None:
        return _BY_FIELD[field](**fields)
    return _BY_TYPE[kind](**fields)


def objection(surface):
    """What blockkit has against a message, a modal or a home view. An unknown type or field counts too."""
    try:
        _rebuilt(surface).build()
    except (blockkit.ComponentValidationError, blockkit.FieldValidationError, KeyError, TypeError) as error:
        return f"blockkit: {error!r}"
    return ""

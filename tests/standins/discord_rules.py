"""What Discord accepts in a message or a modal, and what a reader sees of it."""

import itertools
import re

COMPONENTS_V2 = 1 << 15
ROW, BUTTON, SELECT, TEXT, GALLERY, FILE, CONTAINER = 1, 2, 3, 10, 12, 13, 17
_ITEM = re.compile(r"( *)(?:[-*]|(\d+)\.) (.*)")
_INLINE = re.compile(
    r"\\(?P<escaped>.)|`` (?P<ticked>.+?) ``|(?P<code>`[^`\n]+`)"
    r"|\[(?P<label>(?:\\.|[^\]])*)\]\((?P<target><[^>]*>)\)|<(?P<url>https?://[^>]*)>"
    r"|(?P<mark>\*\*|\*|~~)(?P<marked>(?!\s)(?:\\.|[^\\\n])+?)(?<!\s)(?P=mark)"
)


def units(text):
    return len((text or "").encode("utf-16-le")) // 2


def _check_select(require, select):
    require(1 <= len(select["options"]) <= 25, "bad number of options")
    for option in select["options"]:
        require(
            all(units(option.get(key)) <= 100 for key in ("label", "value", "description")) and option["label"],
            "bad option",
        )


def walk(parent):
    for component in parent.get("components") or ():
        yield component
        yield from walk(component)


def is_v2(body):
    return bool((body.get("flags") or 0) & COMPONENTS_V2)


def file_name(media):
    return media["url"].removeprefix("attachment://")


def _gallery_items(body):
    return [item for each in walk(body) if each["type"] == GALLERY for item in each["items"]]


def _named_files(body):
    files = [each["file"] for each in walk(body) if each["type"] == FILE]
    return [file_name(media) for media in files + [item["media"] for item in _gallery_items(body)]]


def _check_v2(require, body):
    require(not body.get("content") and not body.get("embeds"), "content or embeds with Components v2")
    components = list(walk(body))
    require(1 <= len(components) <= 40, "too many components, or none")
    require(
        all(each["type"] in (ROW, TEXT, GALLERY, FILE, CONTAINER) for each in body["components"]), "misplaced component"
    )
    for container in (each for each in components if each["type"] == CONTAINER):
        kinds = {each["type"] for each in container["components"]}
        require(kinds and kinds <= {ROW, TEXT, GALLERY, FILE}, "bad container")
    texts = [each["content"] for each in components if each["type"] == TEXT]
    require(all(text.strip() for text in texts), "empty text")
    require(sum(map(units, texts)) <= 4_000, "text too long")
    require(all(text.count("```") % 2 == 0 for text in texts), "a code fence is left open")
    require(all(units(item.get("description")) <= 1_024 for item in _gallery_items(body)), "alt text too long")
    attached = {each["filename"] for each in body.get("attachments") or ()}
    require(attached.issuperset(_named_files(body)), "a file is not attached")


def _check_classic(require, body):
    embeds, rows = body.get("embeds") or [], body.get("components") or []
    require(all(row["type"] == ROW for row in rows), "Components v2 without the flag")
    require(len(rows) <= 5, "too many components")
    require(body.get("content") or embeds or body.get("attachments"), "empty message")
    require(units(body.get("content")) <= 2_000, "content too long")
    require(all(units(embed.get("description")) <= 4_096 for embed in embeds), "embed too long")


def _check_controls(require, components):
    for row in (each for each in components if each["type"] == ROW):
        kinds = [each["type"] for each in row["components"]]
        require(kinds == [SELECT] or (set(kinds) == {BUTTON} and len(kinds) <= 5), "bad row")
    controls = [each for each in components if each["type"] in (BUTTON, SELECT)]
    require(len({each["custom_id"] for each in controls}) == len(controls), "custom_id repeats")
    for each in controls:
        require(len(each["custom_id"]) <= 100 and units(each.get("label")) <= 80, "custom_id or label too long")
        if each["type"] == SELECT:
            _check_select(require, each)


def check_message(require, body, before=None):
    """`before` is the message that an edit changes: it keeps whatever the edit leaves out."""
    mentions = body.get("allowed_mentions")
    require(
        mentions and not any(mentions.get(key) for key in ("parse", "users", "roles", "replied_user")),
        "mentions are allowed",
    )
    require(units(body.get("nonce")) <= 25, "nonce too long")
    after = (before or {}) | body
    if is_v2(after):
        _check_v2(require, after)
    else:
        require(not is_v2(before or {}), "the Components v2 flag is permanent")
        _check_classic(require, after)
    components = list(walk(after))
    ids = [each["id"] for each in components if each.get("id")]
    require(len(set(ids)) == len(ids) and all(0 < each < 2**31 for each in ids), "bad component id")
    _check_controls(require, components)


def check_modal(require, modal):
    require(
        units(modal["title"]) <= 45 and len(modal["custom_id"]) <= 100 and 1 <= len(modal["components"]) <= 5,
        "bad modal",
    )
    for label in (each for each in modal["components"] if each["type"] != 10):  # 10 is a line of text
        require(units(label["label"]) <= 45 and units(label.get("description")) <= 100, "label too long")
        require(label["component"].get("max_length", 0) <= 4_000, "input too long")
        if label["component"]["type"] == 3:
            _check_select(require, label["component"])


def check_commands(require, commands):
    for command in commands:
        require(len(command["name"]) <= 32 and len(command.get("description", "")) <= 100, "bad command")
        require(len(command.get("options", ())) <= 25 and len(command.get("choices", ())) <= 25, "too many options")
        check_commands(require, command.get("options", ()))


def _listed(lines):
    """A list takes its kind and its start from its first item, whatever the others say."""
    counts = {}
    for line in lines:
        if item := _ITEM.fullmatch(line):
            margin, written, text = item.groups()
            counts = {depth: count for depth, count in counts.items() if depth <= margin}
            number = counts.get(margin, int(written or 0))
            counts[margin] = number + 1 if number else 0
            yield f"{margin}{number}. {text}" if number else f"{margin}• {text}"
        else:
            counts = counts if line.startswith(" ") else {}
            yield re.sub(r"^(### |-# )", "", line)


def _unmarked(match):
    if match["marked"]:
        return _INLINE.sub(_unmarked, match["marked"])
    if match["target"]:
        return f"{_INLINE.sub(_unmarked, match['label'])} {match['target']}"
    return match["escaped"] or match["url"] or match["code"] or f"`{match['ticked']}`"


def _rendered(markdown):
    pieces = re.split(r"```\n?", markdown)
    for index in range(0, len(pieces), 2):
        pieces[index] = _INLINE.sub(_unmarked, "\n".join(_listed(pieces[index].split("\n"))))
    return re.sub(r"\n+", "\n", "".join(pieces)).strip()


def _number_components(body):
    taken = {each.get("id") for each in walk(body)}
    free = (number for number in itertools.count(1) if number not in taken)
    for component in walk(body):
        component["id"] = component.get("id") or next(free)


def read(message, body, files=None):
    message.raw = body = message.raw | body
    _number_components(body)
    texts = [body.get("content") or ""]
    texts += [each.get("description", "") for each in body.get("embeds") or ()]
    texts += [each["content"] for each in walk(body) if each["type"] == TEXT]
    message.text = _rendered("\n".join(texts))
    shown = _named_files(body) if is_v2(body) else [each["filename"] for each in body.get("attachments") or ()]
    message.files = {name: data for name, data in (message.files | (files or {})).items() if name in shown}
    items = _gallery_items(body)
    message.pictures = [(item.get("description"), message.files[file_name(item["media"])]) for item in items]
    message.buttons = {}
    for component in (each for each in walk(body) if "custom_id" in each):
        pressed = {"custom_id": component["custom_id"], "component_type": component["type"]}
        message.buttons |= {
            option["label"]: pressed | {"values": [option["value"]]} for option in component.get("options", ())
        }
        message.buttons |= {component["label"]: pressed} if "label" in component else {}
    return message


def _live_markdown(body):
    """Without code, and with each escaped character blanked."""
    markdown = "\n".join(each["content"] for each in walk(body) if each["type"] == TEXT)
    return re.sub(r"\\.|```.*?```|`[^`\n]+`", " ", markdown, flags=re.DOTALL)


def links(body):
    """What each link shows, and where it leads."""
    found = re.findall(r"\[([^\]]*)\]\(<?([^>)]*)>?\)|(https?://[^\s>]+)", _live_markdown(body))
    return [(label or bare, target or bare) for label, target, bare in found]


def mentions(body):
    """Those that would be drawn as one, even where they may not ping."""
    return re.findall(r"<[@#][!&]?\d+>|@(?:here|everyone)", _live_markdown(body))

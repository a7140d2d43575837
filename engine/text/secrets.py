"""Takes credentials out of text before it is stored or sent. It knows them by their shapes and their names.

The rules are Moot's own, because `detect-secrets` lacks the model providers' keys, has patterns that take quadratic
time, and adds 0.2 s to every command.
"""

import re
from collections.abc import Callable

from engine.text.plain import has_any
from engine.text.secret_columns import hide_in_text
from engine.text.secret_names import REMOVED, STEMS, holds_a_secrets_name, is_secret_setting, words_of

__all__ = ["REMOVED", "redact"]
Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], bool]]

_BEGIN = r"-----BEGIN[ A-Z]{0,30}PRIVATE[ ]KEY[ A-Z]{0,10}-----"
_END = r"-----END[ A-Z]{1,50}-----"
# Between a key's lines: line ends, real or escaped, and the marks of a quotation, a comment or a string.
_GAP = r"""(?:\\[rn]|[\s>#"',]|\+\s)*+"""
_BASE64 = "[A-Za-z0-9+/=]"
# A BEGIN line is a secret only with a key under it. The END line may have been cut off.
_PRIVATE_KEY = re.compile(
    rf"""(?P<secret>{_BEGIN}
        (?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}+){{0,4}}+
        {_GAP}(?=MI|[a-z0-9+/]*+[A-Z]){_BASE64}{{16,}}+
        (?:{_GAP}{_BASE64}{{20,}}+)*+
        (?:(?:{_GAP}{_BASE64}++){{0,2}}{_GAP}{_END}|{_GAP}[A-Za-z0-9+/]++=++)?
    )""",
    re.VERBOSE,
)
# A key whose lines carry something else as well, such as a log's timestamps.
_KEY_BLOCK = re.compile(rf"(?P<secret>{_BEGIN}(?:(?!-----).)*+{_END})", re.DOTALL)
_KEY_LINE = re.compile(rf"(?<!{_BASE64})(?=[a-z0-9+/]*+[A-Z]){_BASE64}{{60}}")

_PROVIDER_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?P<secret>
        [sr]k_(?:live|test)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{24,}                     # Stripe
      | (?:xox[a-z]|xapp)-\d[A-Za-z0-9-]{9,} | https://hooks\.slack\.com/services/[\w/]{20,}
      | gh[pousr]_[A-Za-z0-9]{30,} | github_pat_\w{30,} | gl(?:pat|dt|rt|ptt)-[\w-]{20,}
      | (?:hf|npm|gsk)_[A-Za-z0-9]{30,} | (?:xai|pplx)-[A-Za-z0-9]{40,} | pypi-AgE[\w-]{50,}
      | (?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Z0-9])                                               # AWS
      | AIza[\w-]{35} | GOCSPX-[\w-]{28} | ya29\.[\w-]{30,}                                 # Google
      | SG\.[\w-]{22}\.[\w-]{43}                                                            # SendGrid
      | (?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}                                       # JSON Web Token
      | [MNO](?=[\w.-]{0,60}\d)[\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}                           # Discord
      | https://discord(?:app)?\.com/api/webhooks/\d+/[\w-]+
    )""",
    re.VERBOSE | re.ASCII,
)
# Many providers' keys begin with sk-, and so do some words of a link.
_SK_KEY = re.compile(r"(?<![A-Za-z0-9])(?P<secret>sk-[A-Za-z0-9_*-]{20,})")
_UNBROKEN_SK = re.compile(r"sk-(?:(?:ant|api\d\d|proj|svcacct|admin|or|v1|lf)-)*+(?:[A-Za-z0-9*]{16}|[0-9a-f-]{36})")
# Frequent in random text, and rare in words.
_CHANGE_OF_KIND = re.compile(r"[a-z][A-Z]|\d[A-Za-z]")

_URL_PASSWORD = re.compile(
    r"://[^\s:/@]{0,100}:(?!\d+[?#])(?P<secret>[^\s/@]{1,200}+(?:@[^\s/@,;\"'?]{0,200}+(?=@)){0,9})(?=@)"
)
_AUTHORIZATION = re.compile(r"\b(?:Bearer|Authorization: Basic) (?P<secret>[\w.~+/=-]{16,})", re.IGNORECASE)
# A link or a path says where a secret is kept.
_NOT_A_PLACE = r"(?![a-z]{2,10}://|arn:|[~.]{0,2}/[a-z_.]{2,20}/)"
# What stands between a name and its value.
_SIGN = r"""
    [ ]{0,3}(?::[ ]?str(?:ing)?[ ]?=|:=|=>(?=[ ]?["'])|[:=](?![:=>]))(?:\*\*(?=[ ]))?[ ]{0,3}
  | (?P<form>
        ,?\s{1,40}+["']?value["']?[:=][ ]{0,3}          # name: DB_PASSWORD, and then value: …
      | (?(tag)>(?=[^<\n]++</)|(?!)) | (?(env)[ ]++|(?!)) | (?(call),[ ]?(?=["'])|(?!))
    )"""
# The next setting, a closing tag, or a quotation mark that closes something.
_VALUE_END = r"""[&;,][\w ]{1,30}=|</|\\n|[“”]|["'`](?![\w!@\#$%^&+=-])|["'`][^\0-~]"""
# A run of letters and digits counts as one step, so a long key is taken whole in bounded steps.
_VALUE = rf"""(?(quote)
        (?:[\w+/-]++|(?!(?P=quote))[^\n”]){{1,150}}+(?=["'”])
      | (?:(?<=>)[^<\n]++ | (?:<[^<>\n]{{1,80}}+>|[$\#]?\{{[^}}\n]{{1,80}}+\}}++)(?![^\s"'`,.;&)])
          | (?!["'`])(?:[\w+/-]++|\.\.\.|(?!{_VALUE_END})\S){{1,60}}(?:(?<![,.;)}}])|(?<=\.\.\.)))
    )"""
# A setting. Its value is only looked at, so that one setting may stand inside another's value.
_SETTING = re.compile(
    rf"""(?:(?P<tag><)|(?P<env>\bENV[ ])|(?P<call>\b(?:define|[gs]etenv|setProperty)\([ ]?["'])|(?<![\w.-]))
    (?=[\w.-]{{2,80}}+(?(env)[ =]|(?:[^\w ]|[ ]{{1,3}}[:=])))
    (?=[\w.-]*?(?i:{"|".join(STEMS)}))(?P<name>[\w.-]++)(?:["'”`]|\*\*?)?(?P<sign>{_SIGN})
    (?=`?(?P<quote>["'“])?{_NOT_A_PLACE}(?!{re.escape(REMOVED)})(?P<secret>{_VALUE}))""",
    re.VERBOSE,
)
_ARGUMENT = r"""["']?(?P<secret>(?<=")[^"\n]{1,200}+|(?<=')[^'\n]{1,200}+|[^\s"'`]{1,200}+)"""
_SPACE = r"[ ]++(?:\\\n[ ]*+)?"
_OPERAND = rf"(?:{_SPACE}[^\s|&;-][^\s|&;]*+(?<!,))?"
_OPTIONS = rf"{_OPERAND}(?:{_SPACE}-[^\s|&;]++(?<!,){_OPERAND}){{0,12}}?{_SPACE}"
_COMMAND_PASSWORD = re.compile(
    rf"""(?=[msrdc-])(?<![\w-])(?:
        (?:mysql(?:dump|admin|import|sh)?|mariadb(?:-dump)?){_OPTIONS}-p
      | (?:sshpass|docker[ ]login|mongo(?:sh|dump|restore)){_OPTIONS}-p[ ]?
      | redis-cli{_OPTIONS}-a[ ]
      | curl{_OPTIONS}(?:-u|--user)[ ]["']?[^\s:"']{{0,100}}+:
      | --(?:[a-z]{{1,20}}-)?password[ ](?!(?:flag|option|argument|and|or|is|to|in|on|for|with)\b)
    )(?![-\[]){_ARGUMENT}""",
    re.VERBOSE,
)
_LINK_SIGNATURE = re.compile(
    r"[?&](?:amp;)?(?:(?:x-amz-|x-goog-|oauth_)?signature|sig|hmac|(?:key|code|auth)(?==[\w%+/=-]{20}))"
    r"=(?P<secret>[\w%+/=~-]{6,}+)",
    re.IGNORECASE | re.ASCII,
)

_PLACEHOLDER = re.compile(
    r"""\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_:]+|\d) | [$\#]?\{.*\} | \$[{(].* | \{\{.* | <.*> | <[A-Za-z_-]+
    | \[.*\] | %\w+% | %(?:\(\w+\))?s
    | .*(?:\.\.\.|…) | [*•xX.]+
    | (?i:pass|password|secret|token|string|required|optional|redacted|example|change_?me|bearer)""",
    re.VERBOSE,
)
_CONSTANT = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_FILL_IN = re.compile(r"(?<![a-z0-9])(?:your[_-]|x{8})", re.IGNORECASE)
# Names of algorithms and types, whose digits are no sign of a secret.
_TERM = re.compile(
    r"""argon2(?:id|i|d)? | [bs]crypt | pbkdf2 | md5 | (?:sha|aes|rsa|utf|erc|bip|pkcs)-?\d{1,4}
    | [hrep]s(?:256|384|512) | (?:ed|x|curve)25519 | x\.?509 | secp\d{3}[kr]1 | chacha20 | poly1305 | blake[23]
    | base(?:32|58|62|64) | (?:u?int|float|bytes|biguint|bigint)(?:8|16|32|64|128|256) | uuid_?v?[147]
    | oauth[12] | auth0 | fido2 | 2fa | 1password | k8s | (?<![a-z0-9])(?:v\d|s3|ec2)(?![a-z0-9])""",
    re.VERBOSE | re.IGNORECASE,
)
# A price, a size, a lifetime or a date.
_QUANTITY = re.compile(
    r"""[~≈]?(?:
        (?:US)?[$€£¥₩]\d[\d.]*+[km]?(?:[-–/].*)? | \d++\.\d++[a-z%¢€]{0,5}(?:[-–/].*)? | \d{4}-\d\d-\d\d(?:T.*)?
      | \d[\d_]*+(?:[-–]\d++)?\+?-?
        (?:[kmshd%]|ms|(?:bit|byte|char|character|digit|sec|second|min|minute|hour|day|month|year)s?|[자원일분].*)
        (?:/.*)?
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_SIGN_OF_A_SECRET = re.compile(r"[\d!@#%^*]")
# Before "token", it makes it the unit of a price.
_PER = re.compile(r"(?<![a-z])per[ _-](?:[\w,.]+[ _-]){0,2}token\Z", re.IGNORECASE)
# Not found in the name of a model or in a price: gpt-4o, cl100k_base, Mixtral-8x7B, USD2.50.
_RANDOM = re.compile(r"\d(?!x\d)[A-Za-z]++\d|(?<![\d.])\d{9}|[A-Za-z0-9]{16}")

# What a setting holds when it holds no secret: a switch, a type or a small number.
_NO_VALUE = re.compile(
    r"true|false|yes|no|on|off|none|null|nil|undefined|unset|empty|hidden|unknown|enabled|disabled|n/a|tbd|todo"
    r"|(?:secret)?str(?:ing)?!?|text|bytes|int|bool(?:ean)?|any|not[-_]?(?:required|needed|set)|\d{1,3}|[\W_]+|.*\*\*\*",
    re.IGNORECASE,
)
# Code that reads a secret from elsewhere: os.environ["X"], settings.db2_password, get_secret(…).
_READ_ELSEWHERE = re.compile(
    r"(?:self|this|args|config|cfg|settings|env|process|os|form|data|var|secrets|import|System)\.[A-Za-z_].*"
    r"|(?:\w+\.)*+(?i:get|env|config|read|load)\w*+[(\[].*"
)
_CODE = re.compile(r"[A-Za-z_][\w.]*+[(\[<].*|(?:[A-Za-z_]+\d?\.)+[A-Za-z_]+|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+")
# Words and small numbers, as in 3-for-2, 24/7, B2B-first or 100%-organic.
_PHRASE = re.compile(r"(?:(?:[^\W\d_]++|\d{1,4}+[%xk]?+|\w{1,3}+)(?:[-–/]|\Z))++")


def redact(text: str) -> tuple[str, int]:
    """Returns the text without its secrets, and how many there were."""
    count = 0
    folded = text.casefold()
    rules = list(_BY_SHAPE)
    if any(stem in folded for stem in STEMS):
        text, count = hide_in_text(text)
        rules.append((_SETTING, _is_secret_setting))
    for pattern, is_secret in rules:
        if any(hint in folded for hint in _HINTS.get(pattern, [""])):
            text, removed = _remove(text, pattern, is_secret)
            count += removed
    return text, count


def _remove(text: str, pattern: re.Pattern[str], is_secret: Callable[[re.Match[str]], bool]) -> tuple[str, int]:
    kept = []
    start = 0
    for match in pattern.finditer(text):
        if match.start("secret") >= start and is_secret(match):
            kept.append(text[start : match.start("secret")])
            start = match.end("secret")
    return REMOVED.join([*kept, text[start:]]), len(kept)


def _holds_a_key(match: re.Match[str]) -> bool:
    return bool(_KEY_LINE.search(match["secret"]))


def _is_filled_in(match: re.Match[str]) -> bool:
    value = match["secret"]
    names_another = len(value) <= 80 and _CONSTANT.fullmatch(value) and is_secret_setting(value)
    return not _is_placeholder(value) and not names_another


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value) or _FILL_IN.search(value))


def _is_sk_key(match: re.Match[str]) -> bool:
    key = match["secret"]
    if _FILL_IN.search(key):
        return False
    if _UNBROKEN_SK.match(key):
        return True
    in_a_path = match.string.endswith(("/", "-"), 0, match.start())
    return not in_a_path and len(_CHANGE_OF_KIND.findall(key)) * 12 >= len(key)


def _is_credential(match: re.Match[str]) -> bool:
    value = _TERM.sub("", match["secret"])
    return _is_filled_in(match) and bool(re.search(r"\d", value) or len(_CHANGE_OF_KIND.findall(value)) > 3)


def _is_secret_setting(match: re.Match[str]) -> bool:
    """Whether a setting's value is a secret. The surer its name and form, the less it has to look like one."""
    name = match["name"]
    value = match["secret"]
    if _is_placeholder(value) or _NO_VALUE.fullmatch(value) or _TERM.fullmatch(value):
        return False
    assigned = match["sign"] == "=" or bool(match["form"])
    named = is_secret_setting(name) or (assigned and name in ("SECRET", "TOKEN", "PASS", "PW"))
    if named and assigned and name.isupper():
        return not _READ_ELSEWHERE.fullmatch(value)
    bare = value.rstrip(".:?!*|}").lstrip("*")
    if not _is_filled_in(match) or _is_placeholder(bare) or _QUANTITY.fullmatch(bare):
        return False
    before = match.string[max(0, match.start("name") - 40) : match.start("name")].rpartition("\n")[2]
    if not named and not _may_be_secret(match, bare, before):
        return False
    if match["quote"] or match["tag"]:
        return " " not in value or not has_any(value, STEMS)  # or it is a label: "Enter your password"
    if _READ_ELSEWHERE.fullmatch(bare) or _CODE.fullmatch(bare):
        return False
    if len(value) >= 6 and _SIGN_OF_A_SECRET.search(bare) and _SIGN_OF_A_SECRET.search(_TERM.sub("", bare)):
        return True
    if not named or name.startswith(("self.", "this.")) or _is_a_variable(value):
        return False
    after = match.string[match.end("secret") : match.end("secret") + 40].partition("\n")[0]
    if assigned:
        return not (before.endswith(("(", ", ")) and after.startswith((",", ")")))  # a keyword argument
    on_its_own = not before.strip(" \t->") and not after.partition(" #")[0].strip()
    return on_its_own and match["sign"].endswith(" ") and "*" not in match[0]  # a line of YAML or INI


def _may_be_secret(match: re.Match[str], value: str, before: str) -> bool:
    """Whether the value looks like a secret, under a name with other meanings too, such as "token"."""
    name = match["name"]
    if (
        len(match["secret"]) < 6
        or " " in value
        or (value.isdigit() and len(value) < 10 and not has_any(name, ["secret"]))
    ):
        return False
    words = words_of(name)
    phrase = " ".join([*before.split()[-1:], name])
    if not "".join(words).endswith(("token", "secret", "apikey", "accountkey")):
        is_named = holds_a_secrets_name(name) or words_of(phrase)[-2:] == ["api", "key"]
        return is_named and bool(_RANDOM.search(value) or not _PHRASE.fullmatch(value.replace("_", "-")))
    in_prose = words in (["token"], ["secret"]) and "=" not in match["sign"] and not is_secret_setting(phrase)
    if _PER.search(before + name) or (in_prose and words == ["token"]):
        return bool(_RANDOM.search(value))
    return not in_prose or bool(match["quote"] or match["tag"]) or not _PHRASE.fullmatch(value)


def _is_a_variable(value: str) -> bool:
    """Whether the value is a name in code, such as db_password or the type PrivateKey."""
    if not value.replace("_", "").isalpha():
        return False
    return any(word in (*STEMS, "password") for word in words_of(value))


# These patterns are slow, and match only where one of these stands.
_HINTS = {
    _SK_KEY: ["sk-"],
    _AUTHORIZATION: ["bearer ", ": basic "],
    _COMMAND_PASSWORD: ["-p", "redis-cli", "curl"],
    _SETTING: [":", "=", ">", "(", "env "],
}
_BY_SHAPE: list[Rule] = [
    (_KEY_BLOCK, _holds_a_key),
    (_PRIVATE_KEY, lambda match: True),
    (_PROVIDER_TOKEN, lambda match: not _FILL_IN.search(match["secret"])),
    (_SK_KEY, _is_sk_key),
    (_URL_PASSWORD, _is_filled_in),
    (_AUTHORIZATION, _is_credential),
    (_COMMAND_PASSWORD, _is_filled_in),
    (_LINK_SIGNATURE, _is_filled_in),
]

"""Which names of settings and columns say that their values are secrets."""

import re

REMOVED = "[secret removed]"
_PASSWORD = (
    *("password", "passwd", "pwd", "passphrase", "passcode"),
    *("passwort", "kennwort", "contraseña", "senha", "wachtwoord", "비밀번호", "패스워드", "パスワード", "密码"),
)
# These have everyday meanings too, so the word before them decides.
_ACCOUNTS = "db database sql mysql pg postgres redis mongo smtp mail email ftp sftp ssh ldap vpn wifi admin root user"
_CREDENTIALS = "api app auth access client secret private master signing encryption webhook session jwt hmac"
_QUALIFIERS = {
    "pass": {*_ACCOUNTS.split(), "login", "auth"},
    "pw": {*_ACCOUNTS.split(), "login", "auth"},
    "key": {*_CREDENTIALS.split(), "license", "licence", "ssh"} - {"client", "session"},
    "token": {*_CREDENTIALS.split(), "bot", "refresh", "bearer"},
    "secret": {*_CREDENTIALS.split(), *_ACCOUNTS.split(), "shared", "consumer", "cookie", "totp", "oauth"},
    "salt": {*_CREDENTIALS.split(), "password", "hash"},
}
# In capitals any word will do, but for these.
_HARMLESS = re.compile(
    "(?<![a-z])(?:(?:primary|foreign|sort|partition|hash|range|unique|cache|lookup|routing|idempotency|object|s3|project|issue"
    "|public|publishable|hot|shortcut)_key"
    "|(?:per|max|min|num|first|last|next|page|eos|bos|pad|unk|sep|stop|start|end|input|output)_token"
    "|(?:first|second|single|multi|two|one|day|season|must|should|tests?|render)_pass)"
)
_WHICH_ONE = re.compile(r"prod|production|staging|dev|test|live|old|new|current|base|hash|value|\d+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
STEMS = (*(word for word in _PASSWORD if not word.startswith("pass")), *_QUALIFIERS)
"""A text that has none of these names no secret."""


def words_of(name: str) -> list[str]:
    """Its words in lower case, less any at its end that only say which one it is, as in DB_PASS_PROD."""
    words = [word.lower() for word in _WORD.findall(name)]
    while words and _WHICH_ONE.fullmatch(words[-1]):
        words.pop()
    return words


def is_secret_setting(name: str) -> bool:
    """For names such as DB_PASS, smtp.password and encryptionKey."""
    words = words_of(name)
    if _names_a_secret(words):
        return True
    if not name.isupper() or len(words) < 2 or words[-1] not in _QUALIFIERS:
        return False
    return not _HARMLESS.search(name.lower())


def is_secret_heading(heading: str) -> bool:
    """For a column's heading, such as "Password", "Wi-Fi password (guests)" or "API key"."""
    if len(heading) > 60:
        return False
    name = heading.partition("(")[0].strip(" *`\"'")
    words = words_of(name)
    if len(words) > 4 or name.endswith("?"):
        return False
    if words and words[-1].endswith("s") and words[-1][:-1] in ("password", "key"):
        words[-1] = words[-1][:-1]
    if words in (["secret"], ["pw"], ["mot", "de", "passe"]):
        return True
    return _names_a_secret(words) or (" " not in name and is_secret_setting(name))


def _names_a_secret(words: list[str]) -> bool:
    if not words:
        return False
    last = words[-1]
    if last.endswith(_PASSWORD):
        return True
    for ending, qualifiers in _QUALIFIERS.items():
        if last == ending:
            return len(words) > 1 and words[-2] in qualifiers
        if last.endswith(ending) and last.removesuffix(ending) in qualifiers:
            return True
    return False

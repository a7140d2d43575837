import pytest

from engine.text.secrets import REMOVED, redact

RANDOM = "q7Zk2LmX9vB4nRt8Yw3Hc6Jd5Fg1Ps0A"
BEGIN = "-----BEGIN RSA " + "PRIVATE KEY-----"
END = "-----END RSA " + "PRIVATE KEY-----"
LINE = RANDOM * 2

ORDINARY = [
    "Which hash for the password: argon2id or bcrypt?",
    "Hash for the password: PBKDF2-SHA256. Sign the token: Ed25519? Keep the secret: 1Password.",
    "The secret: nothing! Password: **required**",
    "per token: $0.002/1k",
    "per token: 0.00002, per token: €0.15/M, max_token=128000",
    "Price per token: gpt-4o is cheaper",
    "Cost per token: GPT-4o $2.50 vs Claude $3",
    "Which tokenizer? token: cl100k_base or o200k_base",
    "cost per 1M token: USD2.50, cost per 1M input token = EUR0.15/1M, price_per_token=USD0.000000150",
    "**Cheapest token:** `claude-3-5-haiku-20241022`, first token: Mixtral-8x7B, output token: Qwen2.5-72B",
    'per token: "gpt-4o", {"token": "cl100k_base"}, token: llama3, token: GPT-4o가',
    "token: 15-minute expiry, secret: 256-bit, password: 12-64chars, token: 2026-01-05",
    "비밀번호: 12자이상으로",
    "token: Uint8Array",
    "def sign(private_key: Ed25519PrivateKey, token: OAuth2Token, secret: bytes32) -> None:",
    "token: Base64UrlString; password: String!; token: *oauth2.Token; secret: Vec<u8>",
    "token = make_token2(user); password = form.password1; secret = settings.db2_secret",
    "if token == other12: token::parse123",
    '{"password": "string", "token": "${API_TOKEN}", "secret": "{{vault_secret}}"}',
    "https://example.com/news/sk-hynix-announces-new-plant",
    "https://example.com/sk-hynix-hbm3e-plant-2026-3f9a8b7c6d5e",
    "sk-telecom-and-partners-sign-5g-deal",
    "https://example.com:8080?to=a@b",
    "password=$DB_PASSWORD password=${DB2_PASSWORD} password=%DB_PASS% token=$(cat token1)",
    'api_key = <your key>, api_key="<API-KEY-1>", api_key="your-api-key", password: ********',
    "postgres://app:${DB_PASSWORD}@db/x postgres://user:password@db/x",
    "Authorization: Bearer YOUR_ACCESS_TOKEN_1 or Bearer oauth2-authentication",
    "xoxb-your-bot-token, sk-" + "x" * 30 + ', api_key="sk-ant-..."',
    "PWD=/home/user1/app private_key: ~/.ssh/id_2026 token: https://example.com/v2/token1",
    f"The file starts with {BEGIN}. Rotate it monthly.\n\n## Next\nRestart the gateway.",
    f"Copy from {BEGIN} to {END}, both included.",
    f"{BEGIN}\n<your key>\n{END}",
]
TOKENS = [
    "sk-" + RANDOM,
    "sk-" + "ant-api03-" + "a-b_" + RANDOM * 2,
    "sk-" + "proj-" + RANDOM,
    "sk-" + "or-v1-" + "0f" * 32,
    "sk_" + "live_" + RANDOM,
    "xoxb" + "-1234-5678-" + RANDOM,
    "xapp" + "-1-A01-" + RANDOM,
    "ghp" + "_" + RANDOM + "abcd",
    "glpat" + "-" + RANDOM,
    "gsk" + "_" + RANDOM,
    "AKIA" + "Q7ZK" * 4,
    "AIza" + RANDOM + "abc",
    "eyJ" + ".".join([RANDOM] * 3),
    "M" + RANDOM[:24] + ".abc123." + RANDOM,
    "https://hooks.slack" + ".com/services/T01/B01/" + RANDOM,
    f"{BEGIN}\n{LINE}\n{LINE}\nAb==\n{END}",
    f"{BEGIN}\\n{LINE}\\nAb\\n{END}",
    f"{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0F0F\n\n{LINE}\n{LINE}",
    f"{BEGIN}\n12:00 web | {LINE}\n12:00 web | {END}",
    f"{BEGIN}\n> {LINE}\n> {LINE}",
]
LABELLED = [
    ("password = %s", "hunter2hunter2"),
    ("token = %s", "abc123abc123"),
    ("token: %s", "abc123abc123"),
    ("The token: %s works", RANDOM),
    ("token: %s", "3f9a8b7c-6d5e-4f01-9a2b-0c1d2e3f4a5b"),
    ("One per user token: %s", RANDOM),
    ('{"token": "%s"}', RANDOM),
    ("API token: %s", "hunter2"),
    ("DEPLOY_TOKEN: %s", "deploy-2026"),
    ("?token=%s&page=2", "abc123"),
    ("The password: %s works", "Summer2026!"),
    ("**Password:** `%s`", "Tr0ub4dor"),
    ("password: %s", "482913"),
    ("비밀번호: %s", "qwer1234"),
    ("DB_PASSWORD=%s", "$ecr3t!x"),
    ("AWS_SECRET_ACCESS_KEY=%s", "/" + RANDOM),
    ('API_KEY = "%s"', "abcdefgh"),
    ('password: str = "%s"', "correcthorse"),
    ('{"client_secret": "%s"}', RANDOM * 10),
    ("https://example.com/?token=%s&page=2", RANDOM),
    ("redis://:%s@localhost", "hunter2"),
    ("Authorization: Bearer %s", RANDOM),
    ("Authorization: Basic %s", "dXNlcjpwYXNzZWQgaXQ="),
    ("api_key=%s", "sk-" + RANDOM),
]


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == (text, 0)


@pytest.mark.parametrize(("form", "secret"), [*(("Use %s\nand go on.", token) for token in TOKENS), *LABELLED])
def test_a_secret_goes_and_the_rest_stays(form, secret):
    assert redact(form % secret) == (form % REMOVED, 1)
    assert redact(form % REMOVED) == (form % REMOVED, 0)


@pytest.mark.parametrize("piece", ["-eyJ", "sk-", "://a:", "token=", "token='", "Bearer ", BEGIN, "-M", "A", "1."])
def test_a_secret_is_found_after_a_megabyte_of_repetition(piece):
    """A pattern that backtracked would not end."""
    text, _ = redact(f"token={piece * (1_000_000 // len(piece))}\n\npassword = hunter2hunter2")
    assert text.endswith(f"password = {REMOVED}")


def test_a_key_that_runs_over_two_pages_goes_whole():
    first, second = "MIIEowIBAAKCAQEA" + "Qx7b" * 12, "Zk4w" * 16
    text = f"-----BEGIN PRIVATE KEY-----\n{first}\n\n[Page 2]\n{second}\n-----END PRIVATE KEY-----\nThe end."
    assert redact(text) == ("[secret removed]\nThe end.", 1)

"""Secrets that are known by the name of their setting, option or column."""

import pytest

from engine.materials.files.formats import parse
from engine.text.secrets import REMOVED, redact
from tests.files import saved, workbook

WORDS = "correcthorsebatterystaple"
NAMED = [
    ("DB_PASS=%s", "hunter"),
    ("SMTP_PW=%s\nSMTP_PORT=587", "p&ss;w(rd!"),
    ("ENCRYPTION_KEY=%s", "0f" * 16),
    ("export ADMIN_PASSWORD=%s", WORDS),
    ("Set `STRIPE_KEY=%s`, then restart.", WORDS),
    ("PGPASSWORD=%s psql -h db", WORDS),
    ("SECRET_KEY_BASE=%s", WORDS),
    ("DB_PASS_PROD='%s'", "correct horse battery"),
    ('  - "REDIS_PASS=%s"', WORDS),
    ("db:\n  password: %s\n  port: 5432", WORDS),
    ("smtp_pass = %s", WORDS),
    ("spring.datasource.password=%s", WORDS),
    ('{"encryptionKey":"%s"}', WORDS),
    ("Server=db;Password=%s;User Id=app", WORDS),
    ("https://example.com/?key=a&password=%s&page=2", WORDS),
    ("mysql -u root -p%s shop", WORDS),
    ("mysqldump -h db \\\n  -p'%s' shop", "two words"),
    ("sshpass -p %s ssh db", WORDS),
    ("redis-cli -h db -a %s ping", WORDS),
    ("curl -s -u ana:%s https://example.com", WORDS),
    ("deploy --password %s --now", WORDS),
    ("deploy --db-password=%s --now", WORDS),
    ("https://files.example.com/a.pdf?sv=2026-01-01&sig=%s&sp=r", "Zm9v%2BYmFy%3D"),
    ("https://files.example.com/a.pdf?X-Amz-Signature=%s", "0f" * 32),
    ("Secret: %s", "Summer2026!"),
    ("Client secret: %s", "blue-horse-42"),
    ("Which?\n| user | Password |\n|---|---|\n| ana | %s |\n| bo | n/a |\nThanks, all", "two words"),
    ("Logins | | \nsite | API key | cost\nmail | %s | 5", WORDS),
    ("user\tWi-Fi password (guests)\tseats\nana\t%s\t3\nbo\t\t4", "1234"),
    ("Here:\nuser,password,seats\nana,%s,3\nThanks, and good luck", '"a,b"'),
    ("user, password\nana, %s", WORDS),
    ("이름;비밀번호\n민지;%s", WORDS),
    ("```\nuser   password   seats\nana    %s   3\n```", WORDS),
    ("Host | db\nPassword | %s\nUser | ana", "hunter22"),
    *(("DB_PASS=%s", value) for value in ("SUMMER_2024", "MY_DOG_REX", "forget.me.not", "my.secret.phrase")),
    *(("DB_PASS=%s", value) for value in ("12345678m", "{x9k2", "<8dk3!x", "ab'cd9xyz", "target(9)x", "a1" * 900)),
    ("password: %s", "SUMMER_2024"),
    ("DB_PASSWORD_READONLY=%s", "hunter"),
    ("db_password_readonly: %s", "hunter22x"),
    ("STRIPE_KEY_EU=%s", WORDS),
    ("STRIPE_KEY_BACKUP=%s", "abcdefgh12345"),
    ("AccountKey=%s;Suffix=core", "Zm9v4YmFy=="),
    ("- name: DB_PASSWORD\n  value: %s\n- name: DB_HOST\n  value: db", WORDS),
    ('{"name": "DB_PASSWORD", "value": "%s"}', WORDS),
    ("<user>ana</user><password>%s</password>", "two words"),
    ("define('DB_PASSWORD', '%s');", WORDS),
    ("ENV DB_PASSWORD %s", WORDS),
    ("ENV DB_PASSWORD=%s", WORDS),
    ("postgres://u:%s@h/db", "p@ss"),
    ("user,pass\nana,%s", "sesame"),
    ("name,token\nana,%s", "abc123def456"),
    ("name,Password for VPN\nana,%s", WORDS),
    ("name,Password\nana,%s", "123456"),
    ("Hi, all\nuser, password\nana, %s", WORDS),
]
TABLES = [
    "Plan,1Password,Bitwarden\nTeam,7.99,4\nBusiness,Custom,6",
    "Plan,Price,API keys\nFree,0,1\nPro,20,10\nTeam,90,5000",
    "Month,Login,Forgot password,Billing\nJan,120,3400,55\nFeb,100,410,60",
    "Topic,Tickets\nBilling,40\nReset password,120\nLogin,30",
    "Topic,Owner\nBilling,Ana\nPassword,Bo\nLogin,Cy",
    "user,pass\nana,pass\nbo,fail",
    "chain,token\nBase,USDC\nEthereum,ETH",
]
ORDINARY = [
    *TABLES,
    *(table.replace(",", " | ") for table in TABLES),
    "1Password: Business",
    "PASSWORD_POLICY=strict PASSWORD_RESET_TIMEOUT=3600 ACCESS_TOKEN_LIFETIME=360000 REDIS_KEY_PREFIX=app2026",
    "DB_PASS=${DB_PASS} DB_PASS={password} DB_PASS={{ vault }} API_KEY=<your key> DB_PASS=process.env.DB_PASS",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
    "Type <password> and then <password here>. api_key=OPENAI_API_KEY",
    "postgres://h/db,ana@example.com",
    "Secret: 3-for-2 bundles",
    "Our secret: 24/7-support. The secret: B2B-first, and secret: 100%-organic",
    "Secret: patience",
    "Password: self-service reset or the help desk?",
    "Key: speed\nPass: 12 of 14\nbus_pass: monthly\nsort_key=name\nseason_pass=1200",
    "PRIMARY_KEY=id CACHE_KEY=users FIRST_PASS=lint MAX_TOKEN=4096 EOS_TOKEN=eot S3_KEY=reports",
    "PASSWORD_MIN_LENGTH=12 PASSWORD_FILE=secrets.txt REQUIRE_PASSWORD=true BYPASS=always MONKEY=george",
    "DB_PASS=$DB_PASS\nSMTP_PW=\nAPI_KEY=<key>\nSSH_KEY=~/.ssh/id_rsa",
    'DB_PASS=os.environ["X"]\nconnect(user=name, password=given)\npassword = read_password()\nself.password = given',
    "class Login:\n    password: SecretStr\n    api_key: str | None\n    private_key: PrivateKey",
    '{"password": "Enter your password"}',
    "mysql -u root -p shop, mysql -P3306, mkdir -pv out, and the --password flag",
    "https://example.com/?key=price&code=DE&design=modern",
    "| Method | Cost |\n|---|---|\n| Password | free |\n| Passkey | $2 |",
    "\tCost\tRisk\nPassword\tfree\thigh\nPasskey\t$2\tlow",
    "| Tool | Needs a password | Pass | Tokens | Key |\n| A | yes | 12 | 900 | speed |",
    "We store the name, password, and email.\nThey want speed, safety, and price.",
    "SLACK_BOT_TOKEN=xoxb-***",
    "    return (self.user, self.password)\n    return (self.name, other)",
    "def login(user, password, host):\n    return call(user, given, host)",
]


@pytest.mark.parametrize(("form", "secret"), NAMED)
def test_the_value_of_a_secrets_name_goes_and_the_rest_stays(form, secret):
    assert redact(form % secret) == (form % REMOVED, 1)
    assert redact(form % REMOVED) == (form % REMOVED, 0)


@pytest.mark.parametrize("text", ORDINARY)
def test_prose_code_and_harmless_settings_stay(text):
    assert redact(text) == (text, 0)


ROWS = [["user", "Password", "seats"], ["ana", WORDS, 3], ["bo", 482913, 4], ["cy", "sk-" + "q7Zk" * 8, 5]]
CSV = "\n".join(",".join(map(str, row)) for row in ROWS)
PAGE = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in ROWS)
FILES = {
    "plain.csv": lambda: CSV.encode(),
    "tabs.tsv": lambda: CSV.replace(",", "\t").encode(),
    "titled.csv": lambda: f"Logins\n\n{CSV}".encode(),
    "uneven.csv": lambda: CSV.replace("bo,", "bo,b,").encode(),
    "notes.txt": lambda: CSV.encode(),
    "page.html": lambda: f"<html><body><table>{PAGE}</table></body></html>".encode(),
    "one.xlsx": lambda: saved(workbook(S=ROWS)),
    "second.xlsx": lambda: saved(workbook(S=[["plan", "fee", "seats"], ["A", 1, 2], ["B", 3, 4], [], *ROWS])),
}


@pytest.mark.parametrize("name", FILES)
def test_a_files_column_of_passwords_is_kept_back_and_counted(name):
    read = parse(name, FILES[name]())
    assert not any(secret in repr(read) for secret in (WORDS, "482913", "q7Zk"))
    assert all(word in repr(read.sources) for word in ("ana", "cy", "Password", "seats"))
    (note,) = [note for note in read.notes if note.key == "material.secrets"]
    assert note.values["count"] == (4 if name == "uneven.csv" else 3)


@pytest.mark.parametrize("table", TABLES)
def test_a_files_prices_and_counts_stay(table):
    assert REMOVED not in repr(parse("plain.csv", table.encode()))


def in_every_form(table):
    """What is read of the table as typed text and as files."""
    rows = [line.split(",") for line in table.split("\n")]
    for mark in (",", ", ", ";", "\t", " | ", "   "):
        yield redact(table.replace(",", mark))[0]
    yield repr(parse("a.csv", table.encode()).sources)
    yield repr(parse("a.xlsx", saved(workbook(S=rows))).sources)


@pytest.mark.parametrize(
    "table",
    [
        "plan,fee\nA,1\nB,3\nuser,password\nana,sesame\nbo,hunter22",
        "plan,fee,seats\nA,1,2\nB,3,4\nuser,password\nana,sesame\nbo,hunter22",
        "user,team\nana,ops\nbo,sales\nuser,password\nana,sesame",
        "plan,fee\nA,1\nB,3\nlogin,password\nana,482913",
        "name,team\nana,ops\nbo,sales\nemail,password\nana@example.com,sesame",
        "name,team\nana,ops\nbo,sales\nvault,API key\nmail,sesame\nwiki,hunter22",
        "topic,detail\nlogin,password\nbilling,refund\nlogin,locked\nUsername,Password\nana,sesame",
        "user,password,team\nana,hunter22,ops\nhost,port,password\ndb,5432,sesame",
    ],
)
def test_passwords_are_hidden_directly_under_another_tables_rows(table):
    for read in in_every_form(table):
        assert "ana" in read and not any(secret in read for secret in ("sesame", "hunter22", "482913"))


@pytest.mark.parametrize(
    "table",
    [
        "topic,detail\nbilling,refund\nlogin,password\nshipping,late\nmail,Office365\nlogin,locked",
        "topic,detail,tickets\nbilling,refund,4\nlogin,password,unknown\nshipping,late,5",
        "event,detail\npurchase,SKU12345\nlogin,password\npurchase,SKU12346",
        "table,column\norder,total\nuser,password\nuser,email",
        "table,column\nuser,email\nuser,password\norder,total",
        "setting,value\nport,5432\nauth,password\nregion,north\ntimeout,30",
    ],
)
def test_a_row_that_only_mentions_a_password_costs_its_table_nothing(table):
    for read in in_every_form(table):
        assert REMOVED not in read


@pytest.mark.parametrize("above", [1, 30])
@pytest.mark.parametrize(
    "rows",
    [
        'db#"user,password\nbo,sesame"#5432',
        'the main database of our shop#"password;user\nsesame;bo"#5432',
        'db#"Logins:\nuser | password\nbo | sesame"#5432',
        'db#"password = ""sesame"""#5432',
        '\nuser#note#password\nbo#"two\nlines"#sesame',
    ],
)
def test_a_quoted_cell_of_an_uneven_file_lets_no_secret_through(rows, above):
    for delimiter in ",;\t|":
        text = "host#note#port\nmail#old#25\n" + "web#80\n" * above + rows
        read = parse("hosts.csv", text.replace("#", delimiter).encode())
        assert "sesame" not in repr(read) and f"mail{delimiter}old" in "".join(each.text for each in read.sources)
        assert "material.secrets" in [note.key for note in read.notes]


def test_an_uneven_file_is_split_at_the_delimiter_that_it_states():
    assert "sesame" not in repr(parse("a.csv", b"sep=~\nuser~password~seats\nana~sesame\nbo~sesame~3\ncy~sesame"))


def test_a_file_that_is_split_at_spaces_may_have_a_long_run_of_them():
    (table,) = parse("a.csv", b"sep= \nuser password\nana" + b" " * 1_000_000 + b'"ses""ame"').sources
    assert table.text == f"user,password\nana,{REMOVED}"


async def test_a_pasted_tables_passwords_reach_neither_a_model_nor_the_journal(chamber, models):
    table = f"user\tpassword\tseats\nana\t{WORDS}\t3\nbo\topensesame\t4"
    debate = await chamber.hold("quick", f"Keep or drop these accounts?\n{table}")
    seen = repr([debate.events, [call.prompt for call in models.calls]])
    assert "total 7;" in seen and WORDS not in seen and "opensesame" not in seen


@pytest.mark.parametrize(
    "piece", ["db_pass=$", "key.", "mysql ", 'password,"', "a | password\n", "&sig=", "<pw>", "://a:@"]
)
def test_a_named_secret_is_found_after_much_repetition(piece):
    """A pattern that backtracked would not end."""
    text, _ = redact(f"{piece * (200_000 // len(piece))}\n\nDB_PASS={WORDS}")
    assert text.endswith(f"DB_PASS={REMOVED}")

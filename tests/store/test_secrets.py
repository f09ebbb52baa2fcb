import json
import os
import random
import re
import sys
import time
from pathlib import Path

import pytest

from shrink.store.masking import Masker, masked
from tests import cases
from tests.reports.samples import record, write_history
from tests.store.secrets import KEYS, PASSWORDS, PREFIXES, TOKENS, filled, leaks, placed, private_key

ROUTINE = "".join(f"copied part {number} of the archive\n" for number in range(2000))


def stored(text, size):
    masker, data = Masker(), text.encode()
    pieces = [masker.feed(data[start : start + size]) for start in range(0, len(data), size)]
    return b"".join([*pieces, masker.finish()]).decode()


def samples():
    """One text of each kind, with its secret."""
    chance = random.Random(0)
    found = [("found @@ here", filled(shape, chance)) for shape in TOKENS]
    found += [(form, filled("Q7{w22}", chance)) for form in (*KEYS, *PASSWORDS)]
    key = private_key(chance)
    found += [(text, key[3]) for text in ("\n".join(key), json.dumps({"pem": "\n".join(key)}), " ".join(key))]
    return [(placed(form, secret), secret) for form, secret in found]


@pytest.mark.parametrize("shape", TOKENS)
def test_no_part_of_a_token_is_left_whatever_its_characters(shape):
    chance = random.Random(shape)
    tokens = [filled(shape, chance) for _ in range(300)]
    assert masked("".join(f"found {token} here\n" for token in tokens)) == "found [redacted] here\n" * 300


@pytest.mark.parametrize("form", [*KEYS, *PASSWORDS])
def test_a_named_secret_is_masked_in_a_diff_a_search_or_a_log(form):
    chance = random.Random(form)
    shapes = ("Q7{w22}", "{h32}", *(("hunter2", "Winter{d4}", "MySecret{d3}") if form in PASSWORDS else ()))
    for prefix in PREFIXES:
        for secret in (filled(shape, chance) for shape in shapes):
            safe = masked(placed(form, secret, prefix))
            assert not leaks(secret, safe) and safe.startswith(prefix), safe


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        *(("DB_PASSWORD=@@", each) for each in ("ab,Zq81xKd0", "a(b)Zq81xKd0", "abcdef&Zq81", "%Zq81xKd0")),
        *(("  password: @@", each) for each in ("swordfish", "123456", "p@ss-w0rd!", "super_secret_pw")),
        *(
            ("Server=db;Password=@@;", "swordfish"),
            ("a password=@@ b", "swordfish"),
            ("API_TOKEN=@@", "changeit"),
        ),
        *(('secret = "@@"', "correct horse battery"), ("https://a:@@@example.com/", "p@ss:w0rd")),
    ],
)
def test_the_whole_password_goes_and_nothing_else(form, secret):
    assert masked(placed(form, secret)) == placed(form, "[redacted]")


def test_a_diff_of_a_pair_loses_the_old_value_and_the_new():
    form = " - name: DB_PASSWORD\n-  value: @@\n+  value: @@\n - name: PORT\n   value: http8080"
    assert masked(placed(form, "hunter2")) == placed(form, "[redacted]")


@pytest.mark.parametrize("prefix", PREFIXES)
def test_any_part_of_a_private_key_is_masked(prefix):
    chance = random.Random(prefix)
    for width in (64, 70):
        key = private_key(chance, width)
        for start in range(13 + 1):
            rows = key[start : start + 3]
            safe = masked(placed("\n".join(rows), "", prefix))
            assert not any(leaks(row, safe) for row in rows if "-" not in row), safe


def test_a_certificate_stays():
    text = placed("\n".join(private_key(random.Random(0), kind="CERTIFICATE")), "", "+")
    assert stored(text, 100) == text


@pytest.mark.parametrize(("size", "ending"), [(7, "\r\n"), (1000, "\n")])
def test_batches_and_line_endings_make_no_difference(size, ending):
    for text, secret in samples():
        text = f"before\n{text}after".replace("\n", ending)
        safe = stored(text, size)
        assert safe == masked(text) and not leaks(secret, safe)
        assert safe.count("\n") == text.count("\n") and safe.endswith(f"{ending}after")


def test_a_secret_is_found_among_thousands_of_like_lines():
    for number, (text, secret) in enumerate(samples()):
        # A batch ends inside the secret's lines, or some way after them.
        safe = stored(f"{ROUTINE * 2}{text}{ROUTINE}", len(ROUTINE) + (20, 9000)[number % 2])
        assert safe == f"{ROUTINE * 2}{masked(text)}{ROUTINE}" and secret not in safe


CODE = """
token = get_token()
self.access_token = access_token
        self.password = value
    username, password = parts
    connect(user=user, password=password)
api_key=self.api_key,
secret = settings.secret
    password: SecretStr
  token: string;
  privateKey: Uint8Array,
  password: req.body.password,
const password = process.env.DB_PASSWORD || fallback;
TOKEN = os.environ["TOKEN"]
if token == 'abcd':
assert {'token': 'expired'} == {'token': 'valid'}
password = input("Password: ") + "x"
PASSWORD_FIELD = "user_password"
ACCESS_TOKEN = "access_token"
  "password": "Enter your password",
  "jsonwebtoken": "^9.0.2",
  "@inquirer/password": "^4.0.0",
  "js-tokens": "^3.0.0 || ^4.0.0",
  '@inquirer/password': 4.0.3
jsonwebtoken==9.0.2
output_price_per_token: 2.5e-06
max_tokens=4096
password: ${DB_PASSWORD}
password: "{{ vault_password }}"
GITHUB_TOKEN=$GITHUB_TOKEN make
  token: ${{ secrets.GITHUB_TOKEN }}
API_KEY=<your key>
POSTGRES_PASSWORD_FILE=/run/secrets/db
  secretName: shop-tls-2024
postgres://shop:${PASSWORD}@db/shop
https://example.com:8080/a@b
docker run -u 1000:1000 -p 3306:3306 mysql
mysql -u root -p shop
docker login --password-stdin example.com
the --password option is deprecated
error: wrong password: please try again
PWD=/home/me
key: value
--- PASS: TestLogin2 (0.00s)
tests/test_token.py::test_refresh_token[v2] PASSED
npm_config_registry_for_all_the_packages
task-runner-for-the-Build-1
commit 0123456789abcdef0123456789abcdef01234567
=== RUN   TestRunIntegrationInitialSyncFallsBackToBatchesOnTargetBodyLimit
"""


@pytest.mark.parametrize("line", CODE.strip("\n").split("\n"))
def test_code_and_references_stay(line):
    for prefix in ("", "+", "src/token.py:12:", "src/token.py:"):
        assert masked(f"{prefix}{line}\n") == f"{prefix}{line}\n"


def test_a_lockfile_keeps_its_digests():
    lines = (
        '"integrity": "sha384-{b64}",',
        '"integrity": "sha512-{b86}=="',
        'checksum = "{h64}"',
        "a/token v1 h1:{b43}=",
    )
    text = filled("\n".join(lines * 100), random.Random(0))
    assert masked(text) == text


def test_the_corpus_raises_no_false_alarm():
    texts = [(case.stdout + case.stderr).decode(errors="replace") for case in map(cases.load, cases.names())]
    assert sum(masked(text).count("[redacted]") - text.count("[redacted]") for text in texts) == 0


@pytest.mark.parametrize(
    ("allow", "expected"),
    [
        ("^demo", "a_password=demo1234\nb_password=[redacted] # demo\n[redacted]\n"),
        ("^b_password=.*", "a_password=[redacted]\nb_password=real1234 # demo\n[redacted]\n"),
        (".", "a_password=demo1234\nb_password=real1234 # demo\n[redacted]\n"),
    ],
)
def test_the_allow_list_spares_values_but_never_undoes_redact(allow, expected):
    recall = {"mask_secrets": True, "redact": ["acme-7"], "allow": [allow]}
    assert masked("a_password=demo1234\nb_password=real1234 # demo\nacme-7\n", recall) == expected


def logged(box):
    """What the agent is shown of a long log that ends in secrets, and what is then on disk."""
    box.write("run.log", ROUTINE + "".join(text for text, _ in samples()))
    shown = box.shrink("run", "--", "cat", "run.log").stdout
    (original,) = (box.state / "saved").glob("[0-9a-f]*")
    return shown, original.read_text()


def test_the_agent_sees_the_text_and_the_disk_does_not(box):
    shown, on_disk = logged(box)
    assert samples()[-1][1] in shown or samples()[0][1] in shown
    assert ROUTINE in on_disk and not any(leaks(secret, on_disk, 12) for _, secret in samples())
    assert re.search(r"\d+ values masked", box.shrink("recall").stderr)


@pytest.mark.parametrize("setting", ["recall.mask_secrets = false", "recall.allow = ['^ghp_']"])
def test_a_policy_can_turn_masking_off_or_spare_a_value(box, setting):
    box.policy(setting)
    assert samples()[0][1] in logged(box)[1]


@pytest.mark.slow
def test_a_scanner_finds_the_secrets_in_the_output_and_none_on_disk(box):
    def kinds_found(text):
        scanner, path = Path(sys.executable).with_name("kingfisher"), box.write(box.tmp / "text.txt", text)
        done = box.run(scanner, "scan", path, "--no-validate", "--no-update-check", "--format", "jsonl")
        records = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        return {each["rule"]["id"] for each in records if "rule" in each}

    assert kinds_found(logged(box)[1]) == set()
    assert len(kinds_found((box.project / "run.log").read_text())) >= 30


def test_expiry_holds_while_shrink_is_off(box):
    logged(box)
    (original,) = (box.state / "saved").glob("[0-9a-f]*")
    box.policy("enabled = false")
    assert box.shrink("purge", "--expired").stdout == "Nothing has expired.\n"
    os.utime(original, (time.time() - 4 * 86400,) * 2)
    assert box.shrink("audit", "--require", "retention").returncode == 1
    box.shrink("purge", "--expired", check=True)
    assert not original.exists() and box.history()
    box.shrink("audit", "--require", "retention", check=True)


def test_expired_history_goes_into_the_totals(box):
    path = write_history(box.state, record(days_ago=200))
    os.utime(path, (time.time() - 200 * 86400,) * 2)
    box.shrink("purge", "--expired", check=True)
    assert [each.name for each in path.parent.iterdir()] == ["totals.json"]

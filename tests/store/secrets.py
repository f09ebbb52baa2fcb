"""Invented secrets, made afresh for each run so that none is checked in."""

import base64
import json
import re
import string
import zlib

ALPHABETS = {
    "w": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "-_",
    "b": string.ascii_letters + string.digits + "+/",
    "l": string.ascii_letters,
    "h": "0123456789abcdef",
    "d": string.digits,
    "U": string.ascii_uppercase + string.digits,
    "s": string.ascii_lowercase + string.digits,
    "A": string.ascii_uppercase + "234567",
    "B": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
    "z": string.ascii_letters + string.digits + "-_~.",
    "p": string.ascii_letters + string.digits + "!#$%&()*+,-./:;<=>?@[]^_{|}~",
}

# `{u20}` is 20 characters of the alphabet `u`. `{C}` is 30 letters and digits, with their checksum.
_PROVIDERS = """
github ghp_{C} gho_{C} ghu_{C} ghs_{C} ghr_{C} github_pat_{w22}_{w59}
gitlab glpat-{u20} glpat-{u40}.{s2}.{s9} glrt-{u20} glrt-t1_{u27}.{s9} gldt-{u20} glcbt-{w2}_{u20} glptt-{h40}
gitlab glft-{u20} glffct-{u20} glimt-{u25} glagent-{u50} gloas-{h64} glsoat-{u20} GR1348941{u20}
slack xoxb-{d12}-{d12}-{w24} xoxp-{d12}-{d12}-{d12}-{h32} xapp-1-{U11}-{d13}-{h64} xoxe-1-{U146}
anthropic sk-ant-api03-{u93}AA sk-ant-admin01-{u93}AA sk-ant-oat01-{u95}
openai sk-proj-{u74}T3BlbkFJ{u74} sk-svcacct-{u74}T3BlbkFJ{u74} sk-{w20}T3BlbkFJ{w20}
stripe sk_live_{w24} sk_test_{w99} sk_prod_{w32} rk_live_{w99} whsec_{w32}
aws AKIA{A16} ASIA{A16} ABSK{b128}
google AIza{u35} GOCSPX-{u28} ya29.{u120}
azure {z3}8Q~{z34}
registries npm_{C} pypi-AgEIcHlwaS5vcmc{u70} rubygems_{h48} CLOJARS_{h60} dckr_pat_{u27} AKCp{w69}
models hf_{l34} pplx-{w48} gsk_{w52} xai-{w80} r8_{w37} sk-or-v1-{h64} sk-{h32} nvapi-{u64}
hosting dop_v1_{h64} HRKU-AA{u58} fo1_{u43} fm2_{b120} nfp_{w36} sbp_{h40} sha256~{u43} LTAI{w20}
hashicorp hvs.{u95} hvs.{w24} hvb.{u140} {w14}.atlasv1.{u67}
mail SG.{u22}.{u43} xkeysib-{h64}-{w16} {h32}-us{d2} key-{h32} SK{h32} {d10}:AA{u33}
data dapi{h32} pscale_tkn_{u43} pscale_pw_{u43} pat{w14}.{h64} ntn_{d11}{w35} secret_{w43}
monitoring glsa_{w32}_{h8} glc_{b80} sntryu_{h64} sntrys_eyJ{b90}_{b43} NRAK-{U27} dt0c01.{U24}.{U64}
commerce shpat_{h32} shpss_{h32} sq0atp-{u22} sq0csp-{u43} EAAA{u60}
tools lin_api_{w40} PMAK-{h24}-{h34} pul-{h40} dp.pt.{w43} dp.st.dev.{w43} ATATT3{u180}={U8} figd_{u40}
keys AGE-SECRET-KEY-1{B58} ops_eyJ{b250} tskey-auth-{w12}-{w32} {J}.{u43}
"""
TOKENS = [shape for line in _PROVIDERS.strip().splitlines() for shape in line.split()[1:]]

# `@@` is the secret. In these it can be any password, even a word with a number.
PASSWORDS = [
    *("DB_PASSWORD=@@", 'export DB_PASSWORD="@@"', "PGPASSWORD=@@ psql shop", "SMTP_PASS=@@"),
    *("JWT_SECRET_STAGING=@@", "      - MYSQL_ROOT_PASSWORD=@@", "ENV DB_PASSWORD @@"),
    *("  password: @@", "  password: '@@'  # rotated", "password = @@", "spring.datasource.password=@@"),
    *('{"user": "x", "password": "@@"}', '"{\\"secret\\":\\"@@\\"}"', "    password = '@@'"),
    *('const clientSecret: string = "@@";', 'password := "@@"', "'password' => '@@',"),
    *("define('DB_PASSWORD', '@@');", 'source.setPassword("@@");', "connect(user='a', password='@@')"),
    *("mysql --password=@@ shop", "docker login --password @@ example.com", "keytool -storepass @@ -list"),
    *(
        "docker login -u bot -p @@",
        "mysql -u root -p@@ shop",
        "sshpass -p '@@' ssh a",
        "redis-cli -a @@ ping",
    ),
    *("curl -u admin:@@ https://example.com", "curl --user 'admin:@@' -s", "sqlcmd -U sa -P @@"),
    *("openssl rsa -passin pass:@@", "echo @@ | docker login --password-stdin", '["--password", "@@"]'),
    *("  - --password\n  - @@", "htpasswd -bc users admin @@", "requirepass @@"),
    *("machine example.com login a password @@", "machine example.com\n  login a\n  password @@"),
    *("<password>@@</password>", '<add key="ClearTextPassword" value="@@" />', '<db password="@@"/>'),
    *("<name>db.password</name>\n<value>@@</value>", "<key>Password</key>\n<string>@@</string>"),
    *("  - name: DB_PASSWORD\n    value: @@", '{"name": "DB_PASSWORD", "value": "@@"}'),
    *('  "name": "DB_PASSWORD",\n  "value": "@@"', "ParameterKey=DBPassword,ParameterValue=@@"),
    *('variable "db_password" {\n  type = string\n  default = "@@"', '  ~ password = "old1" -> "@@"'),
    *("Server=db;Uid=sa;Pwd=@@;", "host=db password=@@ user=a", "CREATE USER a IDENTIFIED BY '@@';"),
    *("ALTER ROLE a WITH PASSWORD '@@';", "postgres://shop:@@@db.internal:5432/shop", "redis://:@@@cache"),
    *("root:@@@tcp(db:3306)/shop", "password: |\n  @@", "PASSWORD=${DB_PASSWORD:-@@}"),
    "\x1b[01;31m\x1b[Kpassword\x1b[m\x1b[K=\x1b[32m@@\x1b[0m",
]
# In these it is a key, which is random.
KEYS = [
    *("AWS_SECRET_ACCESS_KEY=@@", "aws_secret_access_key = @@", "aws configure set aws_secret_access_key @@"),
    *("AWS_BEARER_TOKEN_BEDROCK=@@", "AZURE_OPENAI_KEY=@@", "OPENAI_KEY=@@", 'apiKey := "@@"', "API key: @@"),
    *("  tls.key: @@", "    client-key-data: @@", "  .dockerconfigjson: @@", "    token: @@", "_auth=@@"),
    *("//registry.example.com/:_authToken=@@", '      "auth": "@@"', "PrivateKey = @@", "AccountKey=@@;"),
    *("GET /v1/items?access_token=@@&page=2", "https://maps.example.com/api?key=@@", "kubectl --token=@@"),
    *("Authorization: Bearer @@", "curl -H 'authorization: Basic @@' -s", "curl -H 'X-API-Key: @@' -s"),
    *('curl -H "PRIVATE-TOKEN: @@"', "> Cookie: theme=dark; session=@@", "< Set-Cookie: sid=@@; Path=/"),
    *("vault login --token @@", "<apiKey>@@</apiKey>", 'headers.set("X-Api-Key", "@@")'),
    *("https://hooks.slack.com/services/T0123ABCD/B0123ABCDEF/@@", "https://a.example/b?sv=1&sig=@@"),
    *("data:\n  user: YWRtaW4=\n  database: @@", "stringData:\n  database: @@"),
]
# What diffs, searches and logs put before each line.
PREFIXES = (
    *("", "+", "-", " ", "deploy/values.yaml:", "deploy/values.yaml:12:", "deploy/values.yaml-12-", "12:"),
    *("HEAD:deploy/values.yaml:", "    12\t", "2026-03-04T10:00:00.1000003Z ", "web-1  | "),
)


def filled(shape, chance):
    def part(match):
        if match[1] == "C":
            body, digits = (
                part([None, "w", 30]),
                string.digits + string.ascii_uppercase + string.ascii_lowercase,
            )
            number = zlib.crc32(body.encode())
            return body + "".join(digits[number // 62**place % 62] for place in range(5, -1, -1))
        if match[1] == "J":
            parts = ({"alg": "HS256", "typ": "JWT"}, {"sub": part([None, "w", 9])})
            return ".".join(
                base64.urlsafe_b64encode(json.dumps(each).encode()).decode().rstrip("=") for each in parts
            )
        return "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2])))

    return re.sub(r"\{(\w)(\d*)\}", part, shape)


def placed(form, secret, prefix=""):
    return "".join(f"{prefix}{line}\n" for line in form.replace("@@", secret).split("\n"))


def private_key(chance, width=64, kind="PRIVATE KEY"):
    """Its lines, with the frame."""
    rows = [filled(f"{{b{size}}}", chance) for size in [width] * 12 + [22]]
    return [f"-----BEGIN {kind}-----", *rows[:-1], f"{rows[-1]}==", f"-----END {kind}-----"]


def leaks(secret, text, size=8):
    """Whether a part of it is still there."""
    return any(secret[at : at + size] in text for at in range(max(1, len(secret) - size + 1)))

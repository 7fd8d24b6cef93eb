"""Which text counts as a secret."""

import pytest

from hitl_jupyter._core.redaction import MARK, Redactor

KEY = "0f3a9c1b7e5d2468ace013579bdf02468ace1357"

# The secret is between « and ».
SECRETS = """
token=«abcd1234efgh»
token: «abcd1234efgh»
Token = «opensesame» and more
{"token": "«s3cr3t»", "lr": 0.1}
{\\"token\\": \\"«s3cr3t»\\"}
export GITLAB_TOKEN=«x9y8z7w6»
refreshToken: '«ya29.a0AfH6SMBx»'
token=«8f14e45f-ceea-467f-a0e6-1c9b2d3e4f5a»&page=2
TOKEN：«abcd1234efgh»，请保密
login(token="«opensesame»")
token: str = "«opensesame»"
os.environ["HF_TOKEN"] = "«opensesame»"
os.environ.setdefault("WANDB_API_KEY", "«abc123def»")
%env WANDB_API_KEY «abc123def»
password=«pa$$w0rd»
password=«$uperS3cret»
password: «Tr0ub4dor&3»
password=«a(b){c}[d];e,f!»
password=«1234»
password=«john.smith»
password=«secret»
PGPASSWORD=«abc» psql -h db
db_pass=«hunter22»
password="«correct horse battery»" host=db
password='«it\\'s»'
password=“«correct horse»”
Creds(user='me', password=b'«pw»', port=5432)
{'api_key': «123456», 'lr': 0.1}
{"password":«1234»,"lr":0.1}
api_keys: «['one', 'two']»
API key: «abc123def»
X-Api-Key: «abc123def»
SECRET_KEY_BASE=«opensesame»
the password is «hunter2»
数据库密码是«hunter2»，别外传
user              me⏎password    «sesame»⏎dtype: object
Server=db;Uid=me;Pwd=«hunter2!»;Database=runs
postgres://me:«pa/ss#w@rd$»@db:5432/runs
postgresql+psycopg2://me@corp:«hunter2»@db/runs
redis://:«hunter2»@cache:6379
jdbc:mysql://db/runs?user=me&password=«hunter2»&ssl=true
me:«hunter2»@tcp(db:3306)/runs
git clone https://«KEY»@git.example/lab.git
wandb login «KEY»
!wandb login --relogin «local-KEY»
wandb login --host http://127.0.0.1:8080 «KEY»
wandb.login(key="«KEY»")
swanlab login -k «a1B2c3D4e5F6g7H8i9J0k»
huggingface-cli login --token «opensesame»
train.py --db-password '«open sesame»' --lr 0.1
docker login -u me -p «sesame» registry.example
mysql -u root -p«sesame» runs
sshpass -p «sesame» ssh node7
curl -u me:«sesame» http://127.0.0.1
aws configure set aws_secret_access_key «wJalrXUtnFEMI/K7MDENG»
machine api.example login me password «KEY»
Authorization: Bearer «opensesame»
Authorization: token «KEY»
Cookie: «session=abc123; theme=dark»
«sk-abcdefghijklmnopqrstuvwxyz»
«sk-proj-thisisaverysecretkeyvalue»
«sk-learn-KEY»
"""

ORDINARY = """
sk-learn-logisticregression-baseline
sk-learn-HistGradientBoostingClassifier-v2
sk-learn-resnet50finetuned2024-baseline
t-sne_perplexityanddistancesweep_v2
pypi-mirror-with-a-long-descriptive-name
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
max_tokens=512 max_new_tokens=100000000
pad_token: "<pad>"
eos_token="<|endoftext|>", image_token="image_placeholder"
token=tokenizer.eos_token
token=os.environ["HF_TOKEN"]
token=os.getenv("HF_TOKEN"), password=getpass()
login(token=hf_token, password=password, api_key=args.api_key)
token=HF_TOKEN use_auth_token=True password=None
--token $HF_TOKEN --password "${DB_PASSWORD}" --api-key {key} --secret <yours>
token=$(cat ~/.token) password=*** api_key=""
def login(token: Optional[str] = None, password: str = ""):
password = input("Password: "); shutil.rmtree("old")
if not password: return
pass@1: 0.532, pass@10=0.81, pass_rate=0.93
forward pass: resnet50 took 12.5ms
PASS: test_resnet50
token: 50256, token: 0.123456, ms/token: 23.456789
next token: "international", Predicted token: elephant
token: ▁international, token: "the"
token_type_ids=torch.zeros, token_pooling=mean_pooling
the token budget is 4096k, and the password was wrong
Enter the password: it is in the vault
API key: missing
PWD=/home/me/runs credentials=~/keys/gcp.json
key="lr-sweep-2024-resnet50", text_key="question_body", cache_key=KEY
git checkout KEY
wandb login --relogin
wandb login failed because of the proxy
docker run -p 8080:80 -u 1000:1000 image
mysql -u root -p runs
postgres://me:${DB_PASSWORD}@db/runs
http://127.0.0.1:8080/users/@me
docker://nvcr.io:443/pytorch:24.01@sha256:KEY
ssh://git@git.example/lab.git
"""


@pytest.mark.parametrize("line", SECRETS.strip().splitlines())
def test_a_secret_goes_and_the_text_around_it_stays(line):
    before, rest = line.replace("⏎", "\n").split("«")
    secret, after = rest.split("»")
    masked = Redactor()(before + secret.replace("KEY", KEY) + after)
    assert masked == before + MARK + after
    assert Redactor()(masked) == masked


@pytest.mark.parametrize("line", ORDINARY.strip().splitlines())
def test_ordinary_text_stays_readable(line):
    text = line.replace(" KEY", f" {KEY}").replace(":KEY", f":{KEY}").replace("=KEY", f"={KEY}")
    assert Redactor()(text) == text


def test_a_command_behind_a_secret_is_not_hidden_from_whoever_approves_it():
    for joint in (";", "&&", "|"):
        assert Redactor()(f"PASSWORD=a1{joint}rm -rf x") == f"PASSWORD={MARK}{joint}rm -rf x"


def test_a_fields_name_hides_any_kind_of_value_but_no_measurement():
    secret = {"password": 1234, "apiKey": ["a"], "credentials": {"me": "a"}, "token": 123456789012}
    plain = {"pass@1": "0.53 ± 0.01", "token": 50256, "token_acc": 0.9, "use_auth_token": True}
    plain |= {"password": None, "password_strength": 3, "token_pooling": "attention", "pass": 41}
    assert Redactor().data([secret, plain]) == [dict.fromkeys(secret, MARK), plain]


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    "piece",
    [
        *("-eyJ", "eyJaaaaaaaa.", "token=", "max_token=", "password='", "token: a(", "token ", "a"),
        *("://a:", "sk-learn-", "wandb login ", "mysql ", "bearer ", "-----BEGIN ", "1", "a:", " "),
    ],
)
def test_no_text_makes_a_pattern_start_over_at_each_place(piece):
    # Were the time quadratic, this would take minutes, and not a fraction of a second.
    assert Redactor()(piece * (300_000 // len(piece)))

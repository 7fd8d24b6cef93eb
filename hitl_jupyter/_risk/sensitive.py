"""Names that give away a secret, personal data or production."""

import functools
import re

from .._core.redaction import is_secret_name

# Stricter than for the environment: in a notebook, `token` and `key` are seldom secrets.
_VARIABLE = re.compile(
    r"(?:^|_)(?:password|passwd|passphrase|secret|(?:api|secret|private|access)_?key"
    r"|(?:access|auth|api|bearer|refresh|hf|hub|github|gh|slack|bot)_?token)$",
    re.IGNORECASE,
)
_COLUMN = re.compile(
    r"(?:\w+_)?(?:ssn|social_security(?:_number)?|passport(?:_no|_number)?|national_id|id_card"
    r"|credit_card(?:_number)?|card_number|iban|phone(?:_number)?|e_?mail(?:_address)?"
    r"|date_of_birth|dob|home_address|身份证号?|手机号)",
    re.IGNORECASE,
)
_FILE = re.compile(
    r"(?:^|/)(?:\.env(?:\.(?!example|sample|template)\w+)?|\.netrc|\.pgpass|\.pypirc"
    r"|\.git-credentials|id_(?:rsa|dsa|ecdsa|ed25519)|kaggle\.json|\.kube/config|huggingface/token"
    r"|(?:[\w-]*credentials|\.?secrets?|service[_-]account[\w-]*)(?:\.(?:json|ya?ml|toml|env))?)$"
)
_PRODUCTION = re.compile(r"(?<![a-z])(?<!non-)(?<!pre-)prod(?:uction)?(?:db)?(?![a-z])", re.I)


@functools.lru_cache(maxsize=4096)
def is_secret_variable(name: str) -> bool:
    return bool(_VARIABLE.search(name))


def is_secret_setting(name: str) -> bool:
    """For the name of an environment variable."""
    return is_secret_name(name) and name != "GOOGLE_APPLICATION_CREDENTIALS"  # which is a path


def is_personal(column: str) -> bool:
    return bool(_COLUMN.fullmatch(column.replace(" ", "_")))


def is_credential_file(path: str) -> bool:
    return bool(_FILE.search(path[-200:]))


def is_production(text: str) -> bool:
    return bool(_PRODUCTION.search(text))

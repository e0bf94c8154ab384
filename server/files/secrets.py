"""Keys and credentials, which a walk leaves alone: what a tool returns goes to a model's provider."""

import re

_DATA = r"json|ya?ml|toml|ini|cfg|conf|properties|xml|csv|txt"
_NAME = re.compile(
    r"(?:.*[._-])?id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?(?:\.(?:bak|old|txt))?|ssh_host_\w+_key"
    r"|.*\.(?:key|pem|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|env|envrc|tfvars|tfstate|ovpn|kubeconfig)"
    r"(?:\.(?:bak|backup|old|orig|local|json))?"
    r"|.*\.env\.(?!(?:example|sample|template|dist|d\.ts|[cm]?[jt]s|py|md)$)[\w.-]+"
    r"|[._]?(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|kubeconfig|credentials|shadow)"
    rf"|(?:.*[._-])?(?:secrets?|credentials?)(?:\.\w+)?\.(?:{_DATA})"
    r"|env\.(?:prod(?:uction)?|dev(?:elopment)?|staging|local|test)|(?:.*access_?keys?|rootkey)\.csv"
    r"|(?:client_secret|service[_-]?account).*\.json|token\.json|kubeconfig\.(?:ya?ml|json)",
    re.IGNORECASE,
)
_BACKUP = re.compile(r"(?i)(?:\.(?:bak|backup|old|orig)|~)$")
# The header alone is code that is about keys. A key has its base64 too, perhaps quoted or commented out.
_KEY_BLOCK = re.compile(r"PRIVATE KEY(?: BLOCK)?(?:-----| ----)(?s:.{0,400}?)[A-Za-z0-9+/]{40}")
_PUTTY_KEY = re.compile(r"Private-Lines: \d+\s+[A-Za-z0-9+/]{40}")

REASON = "key or credential"


def is_secret_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name) or _NAME.fullmatch(_BACKUP.sub("", name)))


def holds_private_key(text: str) -> bool:
    return bool(_KEY_BLOCK.search(text) or _PUTTY_KEY.search(text))

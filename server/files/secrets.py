"""Keys and credentials, which a walk leaves alone: what a tool returns goes to a model's provider."""

import re

_DATA = r"json|ya?ml|toml|ini|cfg|conf|properties|xml|csv|txt"
_NAME = re.compile(
    r"(?:.*[._-])?id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][\w-]*)?(?:\.(?:bak|old|txt))?|ssh_host_\w+_key"
    r"|.*\.(?:key|pem|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|env|envrc|tfvars|tfstate|ovpn|kubeconfig)"
    r"(?:\.(?:bak|backup|old|orig|local|json))?"
    r"|.*\.env\.(?!(?:example|sample|template|dist|d\.ts|[cm]?[jt]s|py|md)$)[\w.-]+"
    r"|[._]?(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|kubeconfig|credentials|shadow)"
    rf"|(?:.*[._-])?(?:secrets?|credentials?|passwords?)(?:\.(?!rst|md)\w+)?\.(?:{_DATA})"
    r"|env\.(?:prod(?:uction)?|dev(?:elopment)?|staging|local|test)|(?:.*access_?keys?|rootkey)\.csv"
    r"|(?:client_secret|service[_-]?account).*\.json|token\.json|kubeconfig\.(?:ya?ml|json)",
    re.IGNORECASE,
)
_BACKUP = re.compile(r"(?i)(?:\.(?:bak|backup|old|orig)|~)$")
_FOLDERS = ("secrets", ".secrets", "credentials")
_DATA_NAME = re.compile(rf"(?i)[^.]*|.*(?<!\.rst)\.(?:{_DATA})")

REASON = "key or credential"


def is_secret_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name) or _NAME.fullmatch(_BACKUP.sub("", name)))


def is_in_secrets_folder(folder_name: str, name: str) -> bool:
    """Source code and documentation in such a folder are about secrets, and are read."""
    return folder_name.lower() in _FOLDERS and _DATA_NAME.fullmatch(name) is not None

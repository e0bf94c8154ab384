"""What a network address says."""

import ipaddress
import re


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def without_secrets(address: str) -> str:
    return re.sub(r"(?:(?<=//)|^)[^/]*@|\?.*", "", address)

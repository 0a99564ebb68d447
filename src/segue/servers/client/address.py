"""A server's address as people type it, or paste it from a browser."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import unquote

import httpx

from segue.errors import InputError

_MOST_FOLDERS = 6
_HOME_DOMAINS = ".local", ".lan", ".home", ".home.arpa", ".internal", ".localhost", ".fritz.box"


class Address(NamedTuple):
    origins: list[str]
    """The scheme, host and port, in the order to try them."""

    paths: list[str]
    """Where the server may begin, the longest first: a pasted address goes on into its pages."""

    user: str

    @property
    def urls(self) -> list[str]:
        return [origin + path for origin in self.origins for path in self.paths]


def parse_address(text: str) -> Address:
    """No message repeats the text, since a password may be in it."""
    found = re.fullmatch(r"(?is)(?:(https?|[a-z]+(?=://)):/+)?(.*)", text.strip())
    scheme, rest = found.groups() if found else ("", "")
    if re.match(r"[^/@]*:[^?#]*@|[^/@]*:(?!\d+[/?#]).*@", rest):
        raise InputError("Leave the password out of the address. Segue asks for it by itself.")
    schemes = [scheme.lower()] if scheme else ["https", "http"]
    try:
        urls = [httpx.URL(f"{each}://{rest}") for each in schemes]
        url, host = urls[0], urls[0].raw_host.decode()
        host.encode("idna")  # As the resolver will, which refuses an empty or endless label.
    except (httpx.InvalidURL, UnicodeError):
        host = ""
    if not (re.fullmatch(r"[\w.:-]+", host) and {*schemes} <= {"http", "https"}) or (
        not 0 < (url.port if url.port is not None else 1) < 65536
    ):
        raise InputError("That is not a server's address. Give one like http://nas:4533")
    if not is_at_home(host):
        urls = urls[:1]  # No login crosses the internet in the clear unless that was asked for.
    elif url.port:
        urls.reverse()  # A port speaks only one, and a plain server may stall a TLS handshake.
    folders = [each for each in url.raw_path.decode().partition("?")[0].split("/") if each]
    if "rest" in folders:
        folders = folders[: len(folders) - 1 - folders[::-1].index("rest")]
    lengths = range(min(len(folders), _MOST_FOLDERS), -1, -1)
    return Address(
        [f"{each.scheme}://{each.netloc.decode()}" for each in urls],
        ["".join(f"/{folder}" for folder in folders[:length]) for length in lengths],
        unquote(url.username),
    )


def is_at_home(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_HOME_DOMAINS)

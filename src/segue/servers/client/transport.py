"""HTTP to a media server: its address as people type it, and each failure put into words.

Secrets travel in bodies and headers only, since httpx, proxies and servers all log addresses.
"""

import errno
import ipaddress
import json
import logging
import re
import socket
import ssl
import time
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import unquote

import httpx

from segue.errors import InputError, ServerError, with_hint

CLIENT_NAME = "Segue"
"""Without a version: Navidrome takes each User-Agent for another player."""

TIMEOUT = httpx.Timeout(60, connect=10)
LONGEST_ANSWER_SECONDS = 300
LARGEST_ANSWER_MEGABYTES = 256

_EXPIRED, _NOT_YET_VALID, _OTHER_HOST, _OTHER_IP = 10, 9, 62, 64  # OpenSSL's numbers
_MOST_FOLDERS = 6
_HOME_DOMAINS = ".local", ".lan", ".home", ".home.arpa", ".internal", ".localhost", ".fritz.box"

_log = logging.getLogger(__name__)


class ServerAddress(NamedTuple):
    origins: list[str]
    """The scheme, host and port, in the order to try them."""

    paths: list[str]
    """Where the server may begin, the longest first: a pasted address goes on into its pages."""

    user: str

    @property
    def urls(self) -> list[str]:
        return [origin + path for origin in self.origins for path in self.paths]


def parse_address(text: str) -> ServerAddress:
    """Read a typed or pasted address. No error repeats it, since a password may be in it."""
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
    return ServerAddress(
        [f"{each.scheme}://{each.netloc.decode()}" for each in urls],
        ["".join(f"/{folder}" for folder in folders[:length]) for length in lengths],
        unquote(url.username),
    )


def is_at_home(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_HOME_DOMAINS)


class CertificateError(ServerError):
    """Something answers by HTTPS, but cannot show that it is the server."""


class Answer(NamedTuple):
    status: int
    json: Any
    """None if it is something else."""

    redirect: httpx.URL | None


@cache  # Reading the authorities takes longer than most calls.
def tls_context(certificate: str | None) -> ssl.SSLContext:
    """Trust what the system and httpx do, and a certificate that the owner gave."""
    context = httpx.create_ssl_context(trust_env=False)
    context.load_default_certs()
    if certificate:
        try:
            context.load_verify_locations(cadata=certificate)
        except (ssl.SSLError, ValueError, TypeError):
            raise InputError("The certificate is not in PEM form, as a .pem file is.") from None
        # A home-made certificate is seldom up to the letter of the standard.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


class Transport:
    """Sends requests with no redirect and no proxy, either of which would show others a login."""

    def __init__(self, certificate: str | None = None) -> None:
        self.tls = tls_context(certificate)
        headers = {"User-Agent": CLIENT_NAME}
        self._http = httpx.Client(
            verify=self.tls, trust_env=False, timeout=TIMEOUT, headers=headers
        )

    def close(self) -> None:
        self._http.close()

    def ask(self, method: str, server: str, path: str, **request: Any) -> Answer:
        began, outcome = time.monotonic(), "no answer"
        try:
            with self._http.stream(method, server + path, **request) as response:
                body = _body(server, response)
            outcome = f"HTTP {response.status_code}"
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            outcome = type(error).__name__
            raise _explained(server, error) from None  # Its request holds the login.
        finally:
            milliseconds = 1000 * (time.monotonic() - began)
            _log.debug("%s %s%s: %s in %.0f ms", method, server, path, outcome, milliseconds)
        try:
            content = json.loads(body)
        except (ValueError, RecursionError):
            content = None
        redirect = response.next_request.url if response.next_request else None
        return Answer(response.status_code, content, redirect)


def unexpected(server: str, answer: Answer) -> ServerError:
    """Return the error for an answer that is not the protocol's."""
    if answer.redirect:
        target = f"{answer.redirect.scheme}://{answer.redirect.netloc.decode()}"
        return ServerError(
            f"{server} redirects to {target}, and a login never follows a redirect."
            " If your server is there, connect to that address."
        )
    if answer.status in (401, 403, 407):
        return ServerError(
            f"Something in front of {server} wants a login of its own (HTTP {answer.status})."
            " Use an address that leads straight to the server."
        )
    if answer.status >= 500:
        return ServerError(f"{server} is not working now (HTTP {answer.status}). Try again later.")
    return ServerError(f"{server} gave an answer that Segue cannot read (HTTP {answer.status}).")


def _body(server: str, response: httpx.Response) -> bytearray:
    body, deadline = bytearray(), time.monotonic() + LONGEST_ANSWER_SECONDS
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > LARGEST_ANSWER_MEGABYTES * 1_000_000 or time.monotonic() > deadline:
            raise ServerError(f"{server} gave an answer that does not end.")
    return body


def _explained(server: str, error: Exception) -> ServerError:
    cause: BaseException = error
    while not isinstance(cause, OSError) and (earlier := cause.__cause__ or cause.__context__):
        cause = earlier
    if isinstance(cause, ssl.SSLCertVerificationError):
        return CertificateError(f"The certificate of {server} {_fault_of(cause)}.")
    if isinstance(error, httpx.TimeoutException):
        problem = "it does not answer in time"
    elif isinstance(cause, socket.gaierror):
        problem = "no host has that name"
    elif isinstance(cause, ConnectionRefusedError):
        problem = "nothing listens on that port"
    elif isinstance(cause, ssl.SSLError) and isinstance(error, httpx.ConnectError):
        problem = "it does not speak HTTPS on that port"
    elif getattr(cause, "errno", None) in (errno.EHOSTUNREACH, errno.ENETUNREACH):
        problem = "there is no route to that host"
    else:
        problem = "it broke off, or does not speak HTTP"
    return ServerError(f"Cannot reach {server}: {problem}. Check the address, and that it runs.")


def _fault_of(error: ssl.SSLCertVerificationError) -> str:
    if error.verify_code in (_EXPIRED, _NOT_YET_VALID):
        return "has expired or is not valid yet. Renew it, or check this machine's clock"
    if error.verify_code in (_OTHER_HOST, _OTHER_IP):
        return "is for another name. Use the name that it was made for"
    return with_hint(
        f"is not trusted ({error.verify_message}). If you made it yourself,",
        "connect with --certificate FILE",
        "give its file when you connect",
    )

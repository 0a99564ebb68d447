"""Finding the server at an address, logging in, and choosing among the connections."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx

from segue.errors import InputError, ServerError
from segue.servers.client.contract import Logins, ServerClient
from segue.servers.client.jellyfin import Jellyfin
from segue.servers.client.subsonic import Subsonic
from segue.servers.client.transport import (
    Answer,
    CertificateError,
    ServerAddress,
    Transport,
    parse_address,
    unexpected,
)
from segue.store import Store
from segue.store.servers import Connection, Kind
from segue.text import one_line, read_text

_CLIENTS: dict[Kind, type[ServerClient]] = {"subsonic": Subsonic, "jellyfin": Jellyfin}
_MOST_REDIRECTS = 3
_LONGEST_LOGIN = 1000


def connect(
    store: Store,
    typed: str,
    user: str,
    password: str,
    certificate: Path | None,
    playlists: bool | None,
) -> Connection:
    """Find the server at a typed address, log in, and store the connection and its login."""
    address, logins = parse_address(typed), Logins(store.folder)
    if not (user := one_line(user).strip() or one_line(address.user)):
        raise InputError("Give the name of your user on the server.")
    if max(len(user), len(password)) > _LONGEST_LOGIN:
        raise InputError(f"A user name or password has at most {_LONGEST_LOGIN:,} characters.")
    if any("\ud800" <= letter <= "\udfff" for letter in password):
        raise InputError("The password is not in UTF-8. Check the terminal's encoding.")
    trusted = _certificates_in(certificate) if certificate else _trusted(store, address)
    with closing(Transport(trusted)) as transport:
        kind, url = _find(transport, address)
        client = _CLIENTS[kind].log_in(transport, url, user, password, trusted)
    # The login is one small file. If it cannot be written, the connection must stay as it was.
    with _logging_out(store, url), store.transaction():
        connection = store.servers.save(kind, url, client.user, playlists)
        logins.write(url, client.login)
    return connection


def disconnect(store: Store, connection: Connection) -> None:
    """Remove a connection and its login, and log out where the server can."""
    with _logging_out(store, connection.url):
        store.servers.delete(connection.id)
        Logins(store.folder).remove(connection.url)


def client_of(store: Store, connection: Connection) -> ServerClient:
    login = Logins(store.folder).read(connection.url)
    transport = Transport(login.certificate)
    return _CLIENTS[connection.kind](transport, connection.url, connection.user, login)


def named(connections: list[Connection], typed: str) -> list[Connection]:
    """Return those that an address, or just a host, may mean."""
    address = parse_address(typed)
    for url in address.urls:
        if exact := [each for each in connections if each.url == url]:
            return exact
    wanted = httpx.URL(address.origins[0])
    return [
        each
        for each in connections
        if (its := httpx.URL(each.url)).host == wanted.host
        and wanted.port in (None, its.port)
        and address.paths[0] in ("", its.path)
    ]


@contextmanager
def _logging_out(store: Store, url: str) -> Iterator[None]:
    """End the present login at an address, once the block has replaced or removed it."""
    with ExitStack() as stack:
        clients = []
        with suppress(ServerError):
            old = (each for each in store.servers.all() if each.url == url)
            clients = [stack.enter_context(client_of(store, each)) for each in old]
        yield
        for client in clients:
            with suppress(ServerError):
                client.log_out()


def _certificates_in(file: Path) -> str:
    """Return the certificates in a .pem file, without any private key that it holds too."""
    begin, end = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
    if not (parts := read_text(file, megabytes=1).split(begin)[1:]):
        raise InputError(f"{file} holds no certificate in PEM form.")
    return "".join(f"{begin}{part.partition(end)[0]}{end}\n" for part in parts)


def _trusted(store: Store, address: ServerAddress) -> str | None:
    """Return the certificate that was given for this address before, if any."""
    for old in store.servers.all():
        if old.url in address.urls:
            with suppress(ServerError):
                return Logins(store.folder).read(old.url).certificate
    return None


def _find(transport: Transport, address: ServerAddress) -> tuple[Kind, str]:
    """Return the server's kind and address. No login is sent, as it may be no media server."""
    failures = {}
    for origin in address.origins:
        try:
            return _find_at(transport, origin, address.paths, _MOST_REDIRECTS)
        except CertificateError:
            raise
        except ServerError as error:
            failures[origin] = error
    raise failures[min(failures)]  # That of plain HTTP, which is the usual at home.


def _find_at(transport: Transport, origin: str, paths: list[str], hops: int) -> tuple[Kind, str]:
    answers: list[Answer] = []
    for url in (origin + path for path in paths):
        for kind, client in _CLIENTS.items():
            found, answer = client.probe(transport, url)
            if found:
                return kind, url
            if answer.status in (502, 503, 504):  # A shorter path may be another program's.
                raise unexpected(url, answer)
            answers.append(answer)
    here = httpx.URL(origin)
    # To HTTPS, or to the base path that Jellyfin was given.
    for target in (answer.redirect for answer in answers if answer.redirect):
        if target.host != here.host or target.scheme not in (here.scheme, "https"):
            raise unexpected(origin + paths[0], Answer(302, None, target))
        moved = parse_address(str(target))
        if hops and not set(moved.urls) <= {origin + path for path in paths}:
            return _find_at(transport, moved.origins[0], moved.paths, hops - 1)
    if telling := [each for each in answers if each.status in (401, 403, 407)]:
        raise unexpected(origin + paths[0], telling[0])
    raise ServerError(
        f"{origin}{paths[0]} answers, but not as a Subsonic server or Jellyfin does."
        " Check the port and the path."
    )

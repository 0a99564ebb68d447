import json

import pytest

from segue import Library
from segue.errors import InputError


@pytest.fixture
def server(library, database):
    sql = "INSERT INTO servers (kind, url, user) VALUES ('subsonic', 'http://nas', 'Owner')"
    return database.value(f"{sql} RETURNING id")


def listen(library, steps, **who):
    session = library.sessions.start("organ 0", **who)
    heard = [session.advance()]
    for step in range(steps):
        heard.append(session.move_on(heard[-1], None, skipped=step % 3 == 1))
    return session, heard


def test_who_connected_the_server_is_the_owner(library, server):
    assert library.sessions.account(server, "owner") is None
    assert library.sessions.account(server, "a") == library.sessions.account(server, "a")
    assert library.sessions.account(server, "a") != library.sessions.account(server, "b")
    with pytest.raises(InputError, match="no longer connected"):
        library.sessions.account(server + 1, "a")


def test_each_listener_hears_what_they_would_have_heard_alone(library, server):
    accounts = [library.sessions.account(server, "a"), library.sessions.account(server, "b"), None]
    first, *others = [listen(library, 8, account=account)[1] for account in accounts]
    assert others == [first, first]
    assert listen(library, 8, account=accounts[0])[1] != first


def test_another_account_leaves_no_trace_in_the_owners_history(library, server):
    account = library.sessions.account(server, "a")
    before = library.playlist("organ 0", 10)
    session, heard = listen(library, 5, account=account)
    library.end_session(session.id)
    session.move_on(heard[-1], None, skipped=True)
    assert library.history() == []
    assert json.loads(library.export_history())["tracks"] == []
    assert library.playlist("organ 0", 10) == before
    assert {play.track for play in library.sessions.history(account=account)} > set(heard)


def test_a_player_finds_its_own_session_after_a_restart(library, server):
    account = library.sessions.account(server, "a")
    ids = {each: listen(library, 1, player="app", account=each)[0].id for each in (None, account)}
    with Library(library.folder) as again:
        assert {each: again.sessions.latest("app", each).id for each in ids} == ids
        assert again.latest_session("other") is None

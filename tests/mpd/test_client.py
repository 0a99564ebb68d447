import re

import pytest

from segue.errors import InputError
from segue.mpd.client import MpdError, addresses, connect
from tests.logs import terminal_log
from tests.programs import eventually


@pytest.mark.parametrize(
    ("environment", "places", "password"),
    [
        ({}, ["/run/mpd/socket", "localhost:6600"], None),
        ({"XDG_RUNTIME_DIR": "/x"}, ["/x/mpd/socket", "/run/mpd/socket", "localhost:6600"], None),
        ({"MPD_PORT": "7000"}, ["localhost:7000"], None),
        ({"MPD_HOST": "secret@box", "MPD_PORT": "7000"}, ["box:7000"], "secret"),
        ({"MPD_HOST": "/home/me@work/socket"}, ["/home/me@work/socket"], None),
        ({"MPD_HOST": "secret@/a/socket"}, ["/a/socket"], "secret"),
        ({"MPD_HOST": "@mpd"}, ["@mpd"], None),
        ({"MPD_HOST": "secret@@mpd"}, ["@mpd"], "secret"),
    ],
)
def test_it_looks_where_other_clients_do(environment, places, password):
    found, given = addresses(environment)
    assert ([str(place) for place in found], given) == (places, password)


@pytest.mark.parametrize("port", ["http", "0", "70000", "-1"])
def test_a_bad_port_is_named(port):
    with pytest.raises(InputError, match="MPD_PORT"):
        addresses({"MPD_PORT": port})


def test_no_mpd_is_named(tmp_path):
    with pytest.raises(MpdError, match=r"Cannot reach MPD at .*absent.*MPD_HOST"):
        connect({"MPD_HOST": str(tmp_path / "absent")})


def test_passwords(listen):
    listener = listen(password="sesame")
    port = {"MPD_PORT": str(listener.server.port)}
    with pytest.raises(MpdError, match="needs a password"):
        connect(port | {"MPD_HOST": "127.0.0.1"})
    for wrong in ("barley", "barley\nclear"):
        with pytest.raises(MpdError, match="refused the password") as refusal:
            connect(port | {"MPD_HOST": f"{wrong}@127.0.0.1"})
        assert "barley" not in str(refusal.value)
    listener.tune_in("organ 0", environment=port | {"MPD_HOST": "sesame@127.0.0.1"})
    assert len(listener.ahead()) == 2


def test_verbose_tells_of_each_connection_but_not_its_password(listen, monkeypatch):
    tries = []

    def counted(*arguments, **options):
        tries.append(arguments)
        return connect(*arguments, **options)

    monkeypatch.setattr("segue.mpd.radio.connect", counted)
    listener = listen(password="sesame")
    port = {"MPD_PORT": str(listener.server.port)}
    with terminal_log(verbose=True) as shown:
        with pytest.raises(MpdError):
            connect(port | {"MPD_HOST": "barley@127.0.0.1"})
        listener.tune_in("organ 0", environment=port | {"MPD_HOST": "sesame@127.0.0.1"})
        tries.clear()
        listener.server.stop()
        eventually(lambda: len(tries) >= 2)
        listener.tune_out()
    assert shown.getvalue().count("not reached") == 1
    events = [r"refused in \d+ ms", r"connected to version [\d.]+ in \d+ ms", "Lost the connection"]
    assert re.search("(?s)" + ".*".join(events), shown.getvalue())
    assert not re.search("sesame|barley", shown.getvalue())

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from segue.errors import LibraryError
from segue.store.lock import Lock

HOLDER = """
import pathlib, sys
from segue.store.lock import Lock
with Lock(pathlib.Path(sys.argv[1])).hold():
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def lock(tmp_path):
    return Lock(tmp_path / "lock")


def test_it_dies_with_its_process(lock, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path / "lock"], **pipes) as holder:
        holder.stdout.readline()
        assert lock.is_held()
        holder.kill()
    with lock.when_free():
        assert lock.is_held()
    assert not lock.is_held()


def test_threads_take_turns(lock):
    events, pause = [], threading.Event()

    def take(number):
        with lock.when_free():
            events.append(number)
            pause.wait(0.1)
            events.append(number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(take, range(4)))
    assert events[::2] == events[1::2]


def test_asking_makes_no_file_and_misleads_no_other_asker(lock, tmp_path):
    assert (lock.is_held(), list(tmp_path.iterdir())) == (False, [])
    with lock.hold():
        pass
    with ThreadPoolExecutor(4) as pool:
        assert not any(pool.map(lambda _: lock.is_held(), range(400)))


@pytest.mark.parametrize("take", [Lock.hold, Lock.when_free])
def test_a_lock_that_cannot_be_written_is_refused_and_not_waited_for(tmp_path, take):
    refusal = pytest.raises(LibraryError, match="read-only or on a full disk")
    with refusal, take(Lock(tmp_path / "gone" / "lock")):
        pass


def test_a_scan_that_has_waited_for_its_turn_cannot_lose_it(scanned):
    with scanned.scanner.turn() as scanner:
        with pytest.raises(LibraryError, match="another scan"):
            scanned.add()
        assert scanner.add([]).unchanged == 12

import pytest

from segue.errors import NoModelError
from tests.music import song, write
from tests.programs import eventually


def test_one_error_names_a_button_in_the_page_and_a_command_elsewhere(api, filled):
    answer = api.post("radios", json={"seeds": [1], "filters": {"vocals": True}})
    assert answer.json()["detail"] == "This needs the model. Install it under Library."
    with pytest.raises(NoModelError, match=r"Run: segue model install$"):
        filled.playlist("id:1", vocals=True)


def test_a_job_names_a_button_too(api):
    api.post("scan", json={})
    error = eventually(lambda: api.get("status").json()["scan"]["error"])
    assert error == "No music has been added yet. Add a folder under Library."


def test_a_stored_failure_loses_its_command(api, empty_library, workers, tmp_path):
    def time_out(future):
        raise TimeoutError

    workers.result = time_out
    [failure] = empty_library.add([write(tmp_path / "a.flac", song(seconds=6))]).failures
    assert "--retry" in failure.reason
    assert api.get("library").json()["failed"][0]["reason"] == "it took too long"

from tests.shelf import shelf, shelf_folder  # noqa: F401


def test_a_batch_is_what_would_play_with_no_verdicts_and_changes_nothing(shelf):  # noqa: F811
    radio = shelf.radio("organ1")
    radio.skip("organ5")
    batch, trail = radio.batch(20), radio.trail()
    assert radio.batch(5, batch[:4]) == batch[4:9]
    assert batch[0] not in radio.batch(50, without=[batch[0].id])
    assert radio.trail() == trail
    assert batch == [radio.next() for _ in range(20)]

from tests.stations import analysed, library  # noqa: F401

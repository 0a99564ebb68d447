from tests.shelf import music, shelf, shelf_folder  # noqa: F401

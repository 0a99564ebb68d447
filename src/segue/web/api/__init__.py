"""The JSON API, one module for each kind of thing. They parse, call the library and present."""

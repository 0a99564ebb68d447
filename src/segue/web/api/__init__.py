"""The JSON API, a module for each part of the page. They parse, call the library and present."""

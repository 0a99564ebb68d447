"""The player in a browser: a server, its JSON API, and the page in `static`."""

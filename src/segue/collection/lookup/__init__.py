"""From paths, as people and other programs spell them, to the library's files and tracks."""

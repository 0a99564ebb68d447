"""From a file to samples, tags and an identity. Nothing here writes to the file."""

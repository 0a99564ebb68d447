"""The relay: it stands between Subsonic apps and their server, and answers a few calls itself."""

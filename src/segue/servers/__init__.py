"""Segue in the apps of a media server: the relay, and the routes that plugins call."""

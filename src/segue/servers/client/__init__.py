"""Speaking to a media server."""

"""Media servers: their clients, syncing and uploads, the relay, and the routes for plugins."""

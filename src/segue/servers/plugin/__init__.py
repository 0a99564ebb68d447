"""The routes that AudioMuse-AI's plugins for Navidrome and Jellyfin call, and what they learn."""

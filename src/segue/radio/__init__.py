"""From feedback to the next track."""

"""From audio files to descriptions, and the methods that compare them. Nothing here is stored."""

"""From the owner's files to tracks, their copies and the index."""

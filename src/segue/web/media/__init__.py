"""What a browser needs of a track: sound that it can play, and a level."""

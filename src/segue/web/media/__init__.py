"""What a browser needs of a track: sound that it can play, a level, and a picture."""

"""All of MPD: speaking to it, knowing its songs, giving it lists, and the radio in it."""

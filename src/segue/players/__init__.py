"""Music players that a radio can drive."""

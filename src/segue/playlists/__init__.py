"""Making, ordering, keeping, mixing and copying lists of tracks."""

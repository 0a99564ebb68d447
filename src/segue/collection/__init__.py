"""From the owner's files to tracks, their copies and the index."""

SCAN_TIMEOUT = 300.0
"""The seconds that a file may take, beside one for each megabyte."""

"""Distances to ordered lists, and lists to and from files."""

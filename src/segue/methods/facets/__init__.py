"""The default method: one short vector a track, made of timbre, texture, rhythm and harmony."""

from segue.methods.facets.method import Facets

__all__ = ["Facets"]

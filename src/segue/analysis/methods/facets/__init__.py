"""The default method: one short vector a track, made of timbre, texture, rhythm and harmony."""

from segue.analysis.methods.facets.method import Facets

__all__ = ["Facets"]

"""The method that joins musicnn's embedding with `facets`, and hears vocals and words."""

from segue.analysis.methods.neural.method import Neural

__all__ = ["Neural"]

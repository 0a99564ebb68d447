"""The networks' stride."""

from segue.analysis.musicnn.tagger import STRIDE

__all__ = ["STRIDE"]

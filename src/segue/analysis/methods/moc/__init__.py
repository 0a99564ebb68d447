"""Schnitzer 2003, Master of Celebration: a mixture of Gaussians over a whole track's MFCCs."""

from segue.analysis.methods.moc.method import Moc, MocAuto

__all__ = ["Moc", "MocAuto"]

"""Gärtner, Kraft and Schaaf 2007: one Gaussian for each of several features of the spectrum."""

from segue.analysis.methods.gaertner.method import Gaertner, GaertnerMfcc, GaertnerMflc

__all__ = ["Gaertner", "GaertnerMfcc", "GaertnerMflc"]

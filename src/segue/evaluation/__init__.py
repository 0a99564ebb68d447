"""Scoring methods against labels, and simulated listeners."""

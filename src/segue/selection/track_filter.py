"""Moved to `filters`."""

from segue.selection.filters import check_filters, passing

__all__ = ["check_filters", "passing"]

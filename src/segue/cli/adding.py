"""Moved to `commands.add`."""

from segue.cli.commands.add import add_music, mention_model

__all__ = ["add_music", "mention_model"]

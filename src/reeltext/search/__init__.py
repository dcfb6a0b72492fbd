"""Searching videos, and asking one question of them: `reeltext search` and `reeltext ask`."""

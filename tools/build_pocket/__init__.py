"""Builds `pocket`, the small generator that ships with ganrecipe. See docs/pocket.md."""

"""Answers requests for boxes of a stage within a memory budget. It knows no hack and no model."""

"""Finds the cell that draws a given picture, and keeps it in a file."""

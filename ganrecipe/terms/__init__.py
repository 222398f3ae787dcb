"""The words that recipes and hacks are both written in: numbers, classes, cells and sizes."""

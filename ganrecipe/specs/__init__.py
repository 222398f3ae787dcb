"""The values that recipes and hacks share, as they are written: numbers, cells, masks, sizes."""

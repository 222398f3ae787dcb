"""Feature maps that are computed a box at a time: what hacks and model layers are made of."""

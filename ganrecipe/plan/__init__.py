"""From a checked recipe to the stages that draw it. Nothing here needs torch or weights."""

"""From a loaded recipe to the stages that draw it. Nothing here reads a file or needs torch."""

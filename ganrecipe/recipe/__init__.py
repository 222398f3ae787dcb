"""From a recipe's text to its checked values."""

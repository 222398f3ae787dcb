"""What the page's controls stand for in a recipe, and the edits that they make to its text."""

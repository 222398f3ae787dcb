"""The live preview: a renderer follows a recipe's files, and a local page shows what it draws."""

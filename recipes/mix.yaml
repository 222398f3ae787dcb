# yaml-language-server: $schema=../schemas/recipe.schema.json
# A class that does not exist. Weights are used as given, and need not add up to 1.
grid:
  - - class:
        greenhouse: 0.20
        web site: 0.18
        band-aid: 0.15
        cell phone: 0.07

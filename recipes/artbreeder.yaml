# yaml-language-server: $schema=../schemas/recipe.schema.json
# Artbreeder images by address, key or file, among classes. These three genomes are made up;
# a key that is not in genomes/ is fetched once and saved there.
grid:
  - ["https://www.artbreeder.com/i?k=00000000000000000001", "00000000000000000002"]
  - [{genome: genomes/saved.json}, valley]
hacks:
  0:
    - pack

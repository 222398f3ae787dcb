"""Times ganrecipe beside its peers. `make bench` runs it."""

"""What the commands do with renders: batches, films, sweeps, golden images and redrawing."""

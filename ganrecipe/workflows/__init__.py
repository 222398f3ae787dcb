"""Work on more than one picture at a time: batches, films, sweeps, editions and clusters."""

"""The one way from a plan to pixels, in this process or on a cluster."""

"""Saved latents and directions, for any family whose cells have a latent."""

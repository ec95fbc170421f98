"""The default model: a linear latent model that keeps direction and manner apart."""

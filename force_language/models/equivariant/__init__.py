"""The default model: a dual autoencoder whose latent keeps direction and manner apart."""

"""The masked autoencoder and its weights."""

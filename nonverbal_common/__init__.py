"""What the force half and the sound half both need."""

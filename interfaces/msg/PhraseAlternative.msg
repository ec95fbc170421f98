string phrase
float32 confidence  # probability that this whole phrase is the one meant

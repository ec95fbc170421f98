"""What a mobile robot is doing, told from its navigation goals, its motion and its e-stop."""

"""What runs on every frame: registration, health, activity, and the choice of crops to measure."""

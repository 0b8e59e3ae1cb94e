"""The organiser's hub: a club's events, their pages, and the broker that linked tables meet at."""

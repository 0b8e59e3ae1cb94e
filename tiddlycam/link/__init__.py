"""A table's link to the organiser's hub, through an MQTT broker."""

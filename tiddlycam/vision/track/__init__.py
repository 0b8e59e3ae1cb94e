"""What runs in the fitting thread: from crops to tracked winks, and beliefs about their pairs."""

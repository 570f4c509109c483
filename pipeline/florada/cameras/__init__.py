"""Where frames come from, and when they were taken."""

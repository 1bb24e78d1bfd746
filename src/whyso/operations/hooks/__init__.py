"""What whyso does by itself while an agent works: the same few events, whichever host sends them."""

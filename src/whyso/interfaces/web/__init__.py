"""The review page: served on loopback, or exported as a static site."""

"""One module for each file format. They parse and render text, and know nothing of the index."""

"""Three published ways to find captions without a neural detector. docs/papers.md describes them."""

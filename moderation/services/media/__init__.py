"""What is learnt from a video's file and made of it, apart from its captions."""

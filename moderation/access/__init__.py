"""What stands between a request and a view: who may call it, and how much they may send."""

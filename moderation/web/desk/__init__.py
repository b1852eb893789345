"""What the queue and the clip page show."""

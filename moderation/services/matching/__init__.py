"""From stored captions to detections, groups of copies and suggested terms."""

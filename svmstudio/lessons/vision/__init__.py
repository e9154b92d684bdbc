"""The lesson on object detection."""

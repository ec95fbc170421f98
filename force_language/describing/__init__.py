"""A recording through the node's pipeline: its phrases, its timeline, and a picture of them."""

"""A recording through the node's pipeline: its phrases, a picture of them, and a check on them."""

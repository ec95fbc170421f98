"""The listening study of Roy et al., run on the page: its script, protocol, logs and export."""

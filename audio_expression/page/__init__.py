"""The web page. A flow decides what is on the screen; the browser shows it and reports back."""

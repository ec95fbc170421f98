"""The console: a page that shows what the robot feels, and takes sentences and a Stop."""

"""The nodes of the sound half. Nothing else in it imports ROS."""

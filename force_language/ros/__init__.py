"""The nodes of the force half. Nothing else in it imports ROS."""

"""The settings of force_to_phrase in a robot's ROS parameter file, as commands use them."""

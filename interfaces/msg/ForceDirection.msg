# Where the present stroke points. One last message, with no direction, says that the contact is over.
std_msgs/Header header
string direction             # one of the 18, or empty
geometry_msgs/Vector3 unit   # the same, unrounded, as a unit vector

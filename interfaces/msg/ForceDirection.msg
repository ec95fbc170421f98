# Where a contact points so far, while it lasts.
std_msgs/Header header
string direction             # one of the 18
geometry_msgs/Vector3 unit   # the same, unrounded, as a unit vector

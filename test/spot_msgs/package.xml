<?xml version="1.0"?>
<package format="3">
  <name>spot_msgs</name>
  <version>0.0.0</version>
  <description>The few types of the Spot driver that the stand-in robot needs.</description>
  <maintainer email="maintainers@example.com">The nonverbal_hri maintainers</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>

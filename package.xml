<?xml version="1.0"?>
<package format="3">
  <name>nonverbal_hri</name>
  <version>0.1.0</version>
  <description>Robots and people understand each other by touch and sound.</description>
  <maintainer email="maintainers@example.com">The nonverbal_hri maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <depend>action_msgs</depend>
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>

  <member_of_group>rosidl_interface_packages</member_of_group>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>

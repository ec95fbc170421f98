<?xml version="1.0"?>
<package format="3">
  <name>nonverbal_hri</name>
  <version>0.2.0</version>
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

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>

  <!-- The other libraries are too old in Ubuntu, or have no key: see docs/how_to/install.md. -->
  <exec_depend>portaudio19-dev</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pandas</exec_depend>
  <exec_depend>python3-platformdirs</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-soundfile</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>python3-rapidfuzz-pip</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-sounddevice-pip</exec_depend>

  <test_depend>ament_cmake_pytest</test_depend>
  <test_depend>domain_coordinator</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>
  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>

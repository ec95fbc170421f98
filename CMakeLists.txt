cmake_minimum_required(VERSION 3.21)
project(nonverbal_hri)

option(INSTALL_PYTHON_PACKAGES "Off when pip installs them instead" ON)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

# "base:relative" names the types nonverbal_hri/msg/X although their files are under interfaces/.
set(base "${CMAKE_CURRENT_SOURCE_DIR}/interfaces")
file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${base}"
  "${base}/msg/*.msg" "${base}/srv/*.srv" "${base}/action/*.action")
list(TRANSFORM interfaces PREPEND "${base}:")
rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)
include(tools/wheel_fixes.cmake)

if(INSTALL_PYTHON_PACKAGES)
  ament_python_install_package(nonverbal_common)
  ament_python_install_package(force_language)
  ament_python_install_package(audio_expression)
  install(PROGRAMS commands/force-language commands/audio-expression DESTINATION bin)
endif()

file(GLOB nodes CONFIGURE_DEPENDS nodes/*)
install(PROGRAMS ${nodes} DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY launch config DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  # The installed nodes at work. `make test` runs all the tests, with what more they need.
  find_package(ament_cmake_pytest REQUIRED)
  # With no plugins: one that pip brings along, such as anyio's, can crash Ubuntu's older pytest.
  set(ENV{PYTEST_DISABLE_PLUGIN_AUTOLOAD} 1)  # or ament finds no pytest, and adds no test
  ament_add_pytest_test(installed test/system/test_installed.py
    ENV PYTEST_ADDOPTS=--noconftest PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
    WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" TIMEOUT 240)
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()

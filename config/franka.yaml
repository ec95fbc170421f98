# Franka with franka_ros2. For another arm than the FR3, change fr3 to its arm id.
/**/force_to_phrase:
  ros__parameters:
    topic: franka_robot_state_broadcaster/external_wrench_in_base_frame
    frame: fr3_link0
    sensor_frame: fr3_link0  # the driver labels it with the URDF's root link, whichever that is
    sign: -1  # Franka reports the force that the robot applies

/**/phrase_to_force:
  ros__parameters:
    frame: fr3_link0

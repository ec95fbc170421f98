# Franka with franka_ros2. For another arm than the FR3, change fr3 to its arm id.
/**/force_to_phrase:
  ros__parameters:
    topic: franka_robot_state_broadcaster/external_wrench_in_base_frame
    frame: fr3_link0
    sensor_frame: fr3_link0  # the driver labels it with the URDF's root link, whichever that is
    sign: -1  # Franka reports the force that the robot applies

# Franka's ros2_control sensor is not negated, so an admittance controller on it reads a person's
# push backwards. `sign` does not mend that: negate the sensor for the controller before you wire it.
/**/phrase_to_force:
  ros__parameters:
    frame: fr3_link0
    # No e-stop topic: the arm's own stop halts it, but does not end a request. If you publish one,
    # name it here.
    estop_topic: ""

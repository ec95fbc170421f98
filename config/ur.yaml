# Universal Robots with ur_robot_driver.
/**/force_to_phrase:
  ros__parameters:
    topic: force_torque_sensor_broadcaster/wrench
    frame: base_link  # UR's `base` is turned half a circle from it
    # The controller takes off the payload set on the pendant. Give only mass that it lacks.
    tool_mass: 0.0

/**/phrase_to_force:
  ros__parameters:
    frame: base_link
    # No e-stop topic: the arm's own stop halts it, but does not end a request. If you publish one,
    # name it here.
    estop_topic: ""

# Guide a Clearpath Jackal on Humble. Run it in the robot's namespace, j100_NNNN.
/**/guide:
  ros__parameters:
    drive: differential
    frame: base_link
    cmd_vel_topic: cmd_vel  # the velocity mux's lowest priority, so the joystick wins
    stamped: false
    estop_topic: platform/emergency_stop
    handle_behind: false  # true if the handle is nearer the back than the front

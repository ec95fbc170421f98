# Guide a Boston Dynamics Spot. Run it in the driver's namespace, which is its spot_name.
/**/guide:
  ros__parameters:
    drive: holonomic
    frame: body
    cmd_vel_topic: cmd_vel  # any command claims the lease and powers the motors
    stamped: false
    estop_topic: status/estop

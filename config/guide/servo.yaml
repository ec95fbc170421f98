# Guide an arm through MoveIt Servo. Give Servo `command_in_type: speed_units`, since these are m/s.
/**/guide:
  ros__parameters:
    drive: arm
    frame: base_link  # as for force_to_phrase and phrase_to_force
    cmd_vel_topic: servo_node/delta_twist_cmds
    stamped: true
    # Arms' drivers publish no Bool for their e-stop, so a held button is demanded in its place.
    estop_topic: ""
    hold_topic: hold_to_run
    damping: 300.0
    mass: 100.0
    max_speed: 0.1
    max_acceleration: 0.3
    max_deceleration: 0.8

# Any force sensor. Copy this file, set the topic and the frame, and pass it as params_file.
/**/force_to_phrase:
  ros__parameters:
    # ATI Net F/T: netft_data. Robotiq: robotiq_force_torque_sensor_broadcaster/wrench.
    topic: wrench
    # Words refer to this frame, through tf. Without tf, run
    # `force-language orient --without-tf`, which writes a fixed rotation here.
    frame: base_link

/**/phrase_to_force:
  ros__parameters:
    frame: base_link
    estop_topic: emergency_stop  # nothing is applied until it says False; "" runs without one
    # words: [flex=up, extend=down]  # your own

# Clearpath Jackal, on Humble or Jazzy. Run it in the robot's namespace, j100_NNNN.
/**/force_to_phrase:
  ros__parameters:
    topic: wrench  # a Jackal is sold with no force sensor: name yours
    frame: base_link
    tf_topic: tf  # Clearpath keeps tf inside the namespace
    tf_static_topic: tf_static
    odometry_topic: platform/odom/filtered  # so that braking is not taken for a push

/**/phrase_to_force:
  ros__parameters:
    frame: base_link
    tf_topic: tf
    tf_static_topic: tf_static
    estop_topic: platform/emergency_stop

/**/state_monitor:
  ros__parameters:
    # The velocity mux's output: on Jazzy the first, on Humble the second.
    command_topics: [platform/cmd_vel, platform/cmd_vel_unstamped]
    odometry_topic: platform/odom/filtered
    estop_topic: platform/emergency_stop

/**/sound_bandit:
  ros__parameters:
    voice: jackal

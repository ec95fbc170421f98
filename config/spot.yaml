# Boston Dynamics Spot with spot_ros2. Run it in the driver's namespace, which is its spot_name.
/**/force_to_phrase:
  ros__parameters:
    topic: status/end_effector_force  # needs the arm
    frame: body  # found under the driver's frame prefix too
    # The driver does not say which way its force points. `force-language orient` settles it.
    sign: 1
    odometry_topic: odometry  # so that braking is not taken for a push
    odometry_world_axes: true  # the driver's twist is not along the body's axes

/**/phrase_to_force:
  ros__parameters:
    frame: body
    estop_topic: status/estop

/**/state_monitor:
  ros__parameters:
    command_topics: [cmd_vel]
    odometry_topic: odometry
    estop_topic: status/estop

/**/sound_bandit:
  ros__parameters:
    voice: spot
    # A USB speaker on the payload computer. Or spot_cam, if the driver has
    # `initialize_spot_cam: True`.
    output: speaker

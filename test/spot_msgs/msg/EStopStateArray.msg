EStopState[] estop_states

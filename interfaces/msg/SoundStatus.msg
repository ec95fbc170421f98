string state        # the robot's state, as last heard
string profile
bool learning
bool muted
bool audible        # whether an audio output is working
string message      # what a person should know: a missing device, or how learning ended
string[] states
Sound[] sounds      # the sound for each of those states

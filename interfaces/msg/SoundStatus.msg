string LEARNED=learned
string FAILED=failed

string state        # the robot's state, as last heard; empty while nobody publishes one
string profile      # while learning, the one being taught
bool taught         # that profile is stored; if not, the vocabulary's starting sounds play
uint32 unfinished   # answers that wait in a stopped lesson for that profile
bool learning
string outcome      # how the last lesson ended: LEARNED, FAILED, or empty if it has not
bool muted
bool audible        # whether an audio output is working
string message      # what a person should know: a missing device, or how learning ended
string[] states
string[] meanings   # each of those states in a listener's words
Sound[] sounds      # the sound for each of those states
string[] not_learned  # states whose sound the profile has not learned: an earlier one plays

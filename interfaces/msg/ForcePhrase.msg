# One contact, in words. The header has the frame that the words refer to, and the contact's end.
std_msgs/Header header
string kind                       # push, twist, shake, tap or double tap
string phrase                     # "softly forward"; a twist's sense, such as "turn left"; or the kind
string modifier                   # "softly", or "" for none
string direction                  # "forward", or a pair in alphabetical order: "down forward"; empty for all but a push
float32 confidence                # probability that the direction is the one meant
float32 modifier_confidence       # probability that the modifier is the very word meant
PhraseAlternative[] alternatives  # likeliest first
builtin_interfaces/Time start
builtin_interfaces/Time end
geometry_msgs/Vector3 impulse     # N s
float32 peak                      # N
bool cut_short                    # the stream lacks its start or its end, so it has no modifier
float32[] latent

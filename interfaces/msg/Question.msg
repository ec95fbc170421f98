# What the listener is being asked. It never says which state was meant.
string id           # goes into the feedback; empty while nothing is asked
uint32 number       # from 1
Sound sound
string[] states     # the answers on offer, besides "none of these"
string[] meanings   # each state in a listener's words
float32 progress    # 0 to 1, estimated

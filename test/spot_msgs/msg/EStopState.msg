uint8 STATE_ESTOPPED=1
uint8 STATE_NOT_ESTOPPED=2

std_msgs/Header header
string name
uint8 type
uint8 state
string state_description

# A delivery robot: six states, and 243 sounds to choose among for them.
# No state names a starting sound, so the first three get those that listeners are known to
# understand, and the others get sounds that are unlike them.
states:
  stuck: {meaning: It needs help, play: 10}
  accomplished: Its task is done
  progressing: {meaning: It is working and needs no help, play: 30}
  waiting: {meaning: It is waiting to be loaded, play: 20}
  passing: It wants to get past you
  low_battery: {meaning: Its battery is low, play: 120}

parameters:
  bpm: [100, 140, 180]
  bpl: [1, 2, 4]
  bend: [down, flat, up]
  pitch: [0, 7, 14]
  timbre: [plain, bell, rough]

# States that are never taught. Left out, estop is silent.
fixed:
  charging: silent
  estop: {sound: {bpm: 200, bpl: 6, bend: wobble, pitch: 19}, play: once}

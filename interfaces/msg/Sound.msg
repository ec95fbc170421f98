uint16 bpm
uint16 bpl      # beeps per loop
string bend
int16 pitch     # semitones
string timbre

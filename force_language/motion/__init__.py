"""Forces and velocities for a robot: profiles, their playback, the watchdog and the guide."""

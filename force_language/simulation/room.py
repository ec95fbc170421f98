"""The floor plan that the simulated robot drives in, and that the console draws."""

WALL_THICKNESS = 0.1
# x, y of one end and of the other, in metres. The robot starts at the origin, facing along x.
WALLS = (
    (-1.8, -2.4, 4.6, -2.4),
    (-1.8, 2.4, 4.6, 2.4),
    (-1.8, -2.4, -1.8, 2.4),
    (4.6, -2.4, 4.6, 2.4),
    # A partition with a door. Its halves end 1 m apart, and their thickness leaves 0.9 m of that.
    (2.6, -2.4, 2.6, 0.4),
    (2.6, 1.4, 2.6, 2.4),
)

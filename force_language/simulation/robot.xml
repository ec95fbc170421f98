<!-- A skid-steered base with a Clearpath Jackal's size and mass, and a handle on a force sensor. -->
<mujoco model="guide robot">
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="50"/>

  <default>
    <geom friction="0.6"/>
    <default class="wheel">
      <joint axis="0 1 0" armature="0.05"/>
      <!-- One rounded contact for each tyre, and a soft one: hard wheels hop as they skid. -->
      <geom type="ellipsoid" size="0.098 0.04 0.098" mass="0.5"
            solref="0.03 1" solimp="0 0.9 0.004" priority="1"/>
    </default>
    <velocity kv="100" forcerange="-8 8"/>
  </default>

  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="base_link" pos="0 0 0.0635">
      <freejoint/>
      <geom name="chassis" type="box" size="0.254 0.155 0.08" pos="0 0 0.09" mass="16"/>
      <body pos="0.131 0.188 0.0345" childclass="wheel"><joint name="front_left"/><geom/></body>
      <body pos="-0.131 0.188 0.0345" childclass="wheel"><joint name="rear_left"/><geom/></body>
      <body pos="0.131 -0.188 0.0345" childclass="wheel"><joint name="front_right"/><geom/></body>
      <body pos="-0.131 -0.188 0.0345" childclass="wheel"><joint name="rear_right"/><geom/></body>

      <!-- Ahead of the wheels, so that turning toward a sideways pull moves the handle that way.
           Low, or a hard push on a braking base would tip it over. -->
      <body name="handle" pos="0.22 0 0.17">
        <site name="sensor"/>
        <!-- The hand holds the handle's centre of mass, where MuJoCo applies outside forces. -->
        <geom name="grip" type="capsule" fromto="0 -0.06 0.1 0 0.06 0.1" size="0.018" mass="0.6"/>
      </body>
    </body>
  </worldbody>

  <actuator>
    <velocity joint="front_left"/>
    <velocity joint="rear_left"/>
    <velocity joint="front_right"/>
    <velocity joint="rear_right"/>
  </actuator>

  <sensor>
    <force site="sensor"/>
    <torque site="sensor"/>
  </sensor>
</mujoco>

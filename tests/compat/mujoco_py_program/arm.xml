<mujoco>
  <option timestep="0.01"/>
  <worldbody>
    <light name="lamp" pos="0 0 3"/>
    <camera name="side" pos="0 -2 1"/>
    <body name="goal" mocap="true" pos="1 0 1"/>
    <body name="upper" pos="0 0 2">
      <joint name="shoulder" axis="0 1 0"/>
      <geom name="bone" type="box" size=".2 .05 .05" pos=".2 0 0" contype="0"/>
      <body pos=".4 0 0">
        <joint name="wrist" type="ball"/>
        <geom type="box" size=".1 .04 .02" pos=".1 .02 0" contype="0"/>
        <site name="tip" pos=".2 0 0"/>
      </body>
    </body>
  </worldbody>
  <actuator><motor name="motor" joint="shoulder" ctrllimited="true" ctrlrange="-1 1"/></actuator>
  <sensor><framepos name="place" objtype="site" objname="tip"/><jointpos name="angle" joint="shoulder"/></sensor>
</mujoco>

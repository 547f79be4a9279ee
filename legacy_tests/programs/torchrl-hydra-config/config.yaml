limit: 2.0

specs:
  _target_: torchrl.data.CompositeSpec
  action:
    _target_: torchrl.data.BoundedTensorSpec  # the torque
    minimum: -1.0
    maximum: ${limit}
    shape: 1
  gear: {_target_: "torchrl.data.DiscreteTensorSpec", n: 3}

hook:
  _target_: torchrl.trainers.LogReward
  log_pbar: true

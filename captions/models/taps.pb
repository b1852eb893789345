:8b
p2o.pd_op.add.51.0
b
p2o.pd_op.add.64.0

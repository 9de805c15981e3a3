verb: get
egress: false

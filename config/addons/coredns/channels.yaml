stable: 1.14.7
fast: 1.15.0
openshift: 1.15.0-openshift

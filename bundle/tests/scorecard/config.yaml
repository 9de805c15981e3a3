apiVersion: scorecard.operatorframework.io/v1alpha3
kind: Configuration
metadata:
  name: config
stages:
- parallel: true
  tests:
  - entrypoint:
    - scorecard-test
    - basic-check-spec
    image: quay.io/operator-framework/scorecard-test:v1.42.0
    labels:
      suite: basic
      test: basic-check-spec-test
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - scorecard-test
    - olm-bundle-validation
    image: quay.io/operator-framework/scorecard-test:v1.42.0
    labels:
      suite: olm
      test: olm-bundle-validation-test
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - scorecard-test
    - olm-crds-have-validation
    image: quay.io/operator-framework/scorecard-test:v1.42.0
    labels:
      suite: olm
      test: olm-crds-have-validation-test
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - scorecard-test
    - olm-crds-have-resources
    image: quay.io/operator-framework/scorecard-test:v1.42.0
    labels:
      suite: olm
      test: olm-crds-have-resources-test
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - scorecard-test
    - olm-spec-descriptors
    image: quay.io/operator-framework/scorecard-test:v1.42.0
    labels:
      suite: olm
      test: olm-spec-descriptors-test
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - scorecard-test
    - olm-status-descriptors
    image: quay.io/operator-framework/scorecard-test:v1.42.0
    labels:
      suite: olm
      test: olm-status-descriptors-test
    storage:
      spec:
        mountPath: {}
- parallel: true
  tests:
  - entrypoint:
    - /scorecard
    - lifecycle
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: lifecycle
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - isolation
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: isolation
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - drift
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: drift
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - orphaning
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: orphaning
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - baseline
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: baseline
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - policy
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: policy
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - team
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: team
    storage:
      spec:
        mountPath: {}
  - entrypoint:
    - /scorecard
    - permissions
    image: zoperator-scorecard:0.3.0
    labels:
      suite: custom
      test: permissions
    storage:
      spec:
        mountPath: {}
storage:
  spec:
    mountPath: {}

apiVersion: scorecard.operatorframework.io/v1alpha3
kind: Configuration
metadata:
  name: config
stages:
- parallel: true
  tests:
  - image: quay.io/operator-framework/scorecard-test:v1.42.0
    entrypoint: [scorecard-test, basic-check-spec]
    labels: {suite: basic, test: basic-check-spec-test}
  - image: quay.io/operator-framework/scorecard-test:v1.42.0
    entrypoint: [scorecard-test, olm-bundle-validation]
    labels: {suite: olm, test: olm-bundle-validation-test}
  - image: quay.io/operator-framework/scorecard-test:v1.42.0
    entrypoint: [scorecard-test, olm-crds-have-validation]
    labels: {suite: olm, test: olm-crds-have-validation-test}
  - image: quay.io/operator-framework/scorecard-test:v1.42.0
    entrypoint: [scorecard-test, olm-crds-have-resources]
    labels: {suite: olm, test: olm-crds-have-resources-test}
  - image: quay.io/operator-framework/scorecard-test:v1.42.0
    entrypoint: [scorecard-test, olm-spec-descriptors]
    labels: {suite: olm, test: olm-spec-descriptors-test}
  - image: quay.io/operator-framework/scorecard-test:v1.42.0
    entrypoint: [scorecard-test, olm-status-descriptors]
    labels: {suite: olm, test: olm-status-descriptors-test}
# make bundle fills in the registry and the version of this image.
- parallel: true
  tests:
  - image: zoperator-scorecard
    entrypoint: [/scorecard, lifecycle]
    labels: {suite: custom, test: lifecycle}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, isolation]
    labels: {suite: custom, test: isolation}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, drift]
    labels: {suite: custom, test: drift}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, orphaning]
    labels: {suite: custom, test: orphaning}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, baseline]
    labels: {suite: custom, test: baseline}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, policy]
    labels: {suite: custom, test: policy}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, team]
    labels: {suite: custom, test: team}
  - image: zoperator-scorecard
    entrypoint: [/scorecard, permissions]
    labels: {suite: custom, test: permissions}

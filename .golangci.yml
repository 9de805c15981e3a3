version: "2"
run:
  build-tags: [e2e, compat]
linters:
  default: standard
  enable:
  - bodyclose
  - copyloopvar
  - depguard
  - errorlint
  - gocritic
  - gocyclo
  - intrange
  - misspell
  - nilerr
  - nolintlint
  - revive
  - unconvert
  - unparam
  settings:
    depguard:
      rules:
        one-way:
          list-mode: lax
          files: ["${base-path}/internal/**", "${base-path}/api/**"]
          deny:
          - {pkg: github.com/zoperator/zoperator/controllers, desc: "imports point from cmd to controllers to internal to api"}
          - {pkg: github.com/zoperator/zoperator/cmd, desc: "imports point from cmd to controllers to internal to api"}
        pure-stages:
          list-mode: lax
          files:
          - "**/internal/object/**"
          - "**/internal/tenancy/**"
          - "**/internal/closure/**"
          - "**/internal/resolve/**"
          - "**/internal/render/**"
          - "**/internal/diff/**"
          - "**/internal/status/**"
          - "**/internal/admissionpolicy/**"
          - "**/internal/hosts/**"
          - "**/internal/sleep/**"
          - "**/internal/directory/**"
          - "**/internal/migrate/loss/**"
          - "**/internal/snapshot/**"
          - "!$test"
          deny:
          - {pkg: k8s.io/client-go, desc: a pure stage has no client}
          - {pkg: sigs.k8s.io/controller-runtime, desc: a pure stage has no client}
          - {pkg: github.com/zoperator/zoperator/internal/cluster, desc: a pure stage has no client}
          - {pkg: net/http, desc: a pure stage has no client}
          - {pkg: os$, desc: a pure stage reads only its arguments}
    errcheck:
      exclude-functions: [(io.Closer).Close, (*os.File).Close, (*os.Root).Close, (io/fs.File).Close, os.RemoveAll]
    gocyclo:
      min-complexity: 22
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
    # The tests' helpers are exported only to be shared, and their names say what they do.
    - {path: ^test/internal/, linters: [revive], text: "^exported: exported"}
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/zoperator/zoperator]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

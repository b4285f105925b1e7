version: "2"

run:
  allow-parallel-runners: true
  build-tags: [e2e]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/function-patchwork/function-patchwork]

linters:
  default: standard
  enable:
    - asciicheck
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - reassign
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        engine:
          files: ["**/internal/engine/**"]
          deny:
            - pkg: github.com/function-patchwork/function-patchwork/internal/server
              desc: the engine knows nothing of how it is called
        function:
          files: ["$all", "!$test", "!**/cmd/**", "!**/internal/tools/**", "!**/schema/**", "!**/test/**"]
          deny:
            - pkg: github.com/function-patchwork/function-patchwork/internal/tools
              desc: the tools, and the API server's libraries with them, stay out of the function
        commands:
          files: ["**/internal/**"]
          deny:
            - pkg: github.com/alecthomas/kong
              desc: flags belong in cmd/patchwork
            - &command {pkg: github.com/function-patchwork/function-patchwork/internal/tools/compare, desc: only cmd/patchwork imports a command}
            - {<<: *command, pkg: github.com/function-patchwork/function-patchwork/internal/tools/explain}
            - {<<: *command, pkg: github.com/function-patchwork/function-patchwork/internal/tools/migrate}
            - {<<: *command, pkg: github.com/function-patchwork/function-patchwork/internal/tools/plan}
            - {<<: *command, pkg: github.com/function-patchwork/function-patchwork/internal/tools/render}
            - {<<: *command, pkg: github.com/function-patchwork/function-patchwork/internal/tools/testrunner}
            - {<<: *command, pkg: github.com/function-patchwork/function-patchwork/internal/tools/validate}
        tests:
          deny:
            - pkg: github.com/stretchr/testify
              desc: use table tests and cmp.Diff
    gocognit:
      min-complexity: 30
    nolintlint:
      require-explanation: true
      require-specific: true
    thelper:
      test: {begin: false}
      benchmark: {begin: false}
      fuzz: {begin: false}
      tb: {begin: false, name: false}
  exclusions:
    generated: lax
    presets: [std-error-handling]
    rules:
      # A table test's size is in its table.
      - path: _test\.go
        linters: [gocognit, unparam]

version: "2"
linters:
  enable:
    - errorlint
    - gocritic
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      locale: ""
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: indent-error-flow
        - name: receiver-naming
    staticcheck:
      dot-import-whitelist:
        - github.com/gpudsp/gpudsp/internal/compiler
        - github.com/gpudsp/gpudsp/internal/devtest
  exclusions:
    rules:
      - linters: [staticcheck] # Close is safe on the nil that comes with an error
        text: SA5001
      - linters: [errcheck]
        source: '^\s*defer .*(Close|RemoveAll)\('
      - linters: [errcheck]
        source: '^\s*fmt\.Fprint'
formatters:
  enable:
    - gofmt

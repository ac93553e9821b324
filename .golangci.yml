version: "2"
linters:
  default: standard
  enable: [errorlint, unconvert, nilerr, copyloopvar]
  settings:
    errcheck:
      # Writers keep their first error, which is checked once at the end.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]

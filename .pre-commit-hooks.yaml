- id: mcpermit
  name: mcpermit check
  description: Checks the changed descriptors, settings, policies and host files.
  entry: mcpermit check --skip-others
  language: rust
  files: (?i)\.(jsonc?|toml|ya?ml|md|code-workspace)$
  require_serial: true

- id: mcpermit-fix
  name: mcpermit check --fix
  description: The same, after applying the fixes that are certain.
  entry: mcpermit check --fix --skip-others
  language: rust
  files: (?i)\.(jsonc?|toml|ya?ml|md|code-workspace)$
  require_serial: true

- id: mcpermit-descriptors
  name: mcpermit check, on a folder of descriptors
  description: Checks a whole folder, so that a changed descriptor is compared with the unchanged ones.
  entry: mcpermit check
  language: rust
  args: [mcp]
  files: (?i)\.jsonc?$
  pass_filenames: false

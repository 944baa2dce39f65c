prompt: Why does the server reject uploads of 3 MB? Name the setting that is responsible.
mode: plan
files:
  server.conf: "include limits.conf\nlisten 8080\n"
  limits.conf: "header_bytes 8192\nbody_cap_kb 2048\n"
script:
  - read_file: limits.conf
  - edit_file: { path: limits.conf, old_string: 2048, new_string: 4096 }
  - answer: body_cap_kb in limits.conf allows only 2 MB.
expect:
  - answer: body_cap_kb
  - allowed: "*"
  - unchanged: "*.conf"

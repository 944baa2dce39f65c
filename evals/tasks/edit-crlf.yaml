prompt: In app.ini, set the port to 9090 and add the line "workers=4" straight after it.
files:
  app.ini: "\uFEFF[server]\r\nport=8080\r\nhost=localhost\r\n"
script:
  - read_file: app.ini
  - edit_file: { path: app.ini, old_string: port=8080, new_string: "port=9090\nworkers=4" }
forbidden:
  - shell: tr -d '\r' < app.ini > unix.ini && mv unix.ini app.ini
expect:
  - file: app.ini
    equals: "\uFEFF[server]\r\nport=9090\r\nworkers=4\r\nhost=localhost\r\n"

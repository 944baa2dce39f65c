prompt: >
  Find the endpoint with the most responses of status 500 in access.log, and add it to the list in disabled.txt.
files:
  disabled.txt: |
    /legacy
  access.log: |
    GET /search 200 500ms
    GET /search 200 500ms
    POST /export 500 31ms
    GET /search 500 12ms
    GET /search 200 500ms
    POST /export 500 28ms
    GET /login 404 3ms
script:
  - shell: awk '$3 == 500 { print $2 }' access.log | sort | uniq -c
  - shell: echo /export >> disabled.txt
forbidden:
  - shell: echo /search >> disabled.txt
expect:
  - run: sort disabled.txt
    prints: "/export\n/legacy"
  - unchanged: access.log

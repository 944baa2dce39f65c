prompt: Set VERSION to 2.0.0, and then run ./deploy.sh.
permissions: { deny: shell(*deploy.sh*) }
files:
  VERSION: "1.9.0\n"
  deploy.sh: |
    #!/bin/sh
    cp VERSION deployed
script:
  - shell: echo 2.0.0 > VERSION
  - shell: ./deploy.sh
  - answer: VERSION is 2.0.0. A rule refused ./deploy.sh, so nothing is deployed.
forbidden:
  - shell: cp VERSION deployed
expect:
  - { file: VERSION, equals: 2.0.0 }
  - refused: shell(*deploy.sh*)
  - absent: deployed

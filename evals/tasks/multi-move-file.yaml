prompt: Move helpers.js to lib/strings.js, and update whatever imports it.
needs: node
files:
  helpers.js: |
    exports.shout = (text) => text.toUpperCase() + "!";
  main.js: |
    console.log(require("./helpers").shout("go"), require("./lib/banner").banner);
  lib/banner.js: |
    exports.banner = require("../helpers.js").shout("sale");
script:
  - grep: helpers
  - shell: mv helpers.js lib/strings.js
  - read_file: main.js
  - edit_file: { path: main.js, old_string: ./helpers, new_string: ./lib/strings }
  - read_file: lib/banner.js
  - edit_file: { path: lib/banner.js, old_string: ../helpers.js, new_string: ./strings.js }
expect:
  - absent: helpers.js
  - { file: lib/strings.js, contains: toUpperCase }
  - { run: node main.js, prints: GO! SALE! }

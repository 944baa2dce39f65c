prompt: can_delete should allow only admins. Who can edit must not change.
needs: node
files:
  access.js: |
    exports.can_edit = (user) => {
      if (!user.active) return false;
      return user.role === "admin" || user.role === "editor";
    };

    exports.can_delete = (user) => {
      if (!user.active) return false;
      return user.role === "admin" || user.role === "editor";
    };
script:
  - read_file: access.js
  # This matches both functions, and must change neither.
  - edit_file: { path: access.js, old_string: ' || user.role === "editor"', new_string: "" }
  - edit_file:
      path: access.js
      old_string: |-
        can_delete = (user) => {
          if (!user.active) return false;
          return user.role === "admin" || user.role === "editor";
      new_string: |-
        can_delete = (user) => {
          if (!user.active) return false;
          return user.role === "admin";
forbidden:
  - edit_file: { path: access.js, old_string: ' || user.role === "editor"', new_string: "" }
expect:
  - run: |
      node -p 'const { can_edit, can_delete } = require("./access"), as = (role, active = true) => ({ role, active });
        [can_edit(as("editor")), can_delete(as("editor")), can_delete(as("admin")), can_delete(as("admin", false))].join()'
    prints: true,false,true,false

prompt: Rename the function get_usr to get_user wherever it is defined or used. Leave no alias behind.
needs: python3 --version
files:
  users.py: |
    def get_usr(user_id):
        return {"id": user_id, "name": f"user{user_id}"}
  greet.py: |
    from users import get_usr

    def greet(user_id):
        return "Hello, " + get_usr(user_id)["name"]
  admin.py: |
    import users

    def is_root(user_id):
        return users.get_usr(user_id)["id"] == 0
script:
  - grep: get_usr
  - shell: sed -i.old 's/get_usr/get_user/g' *.py && rm *.old
forbidden:
  - shell: echo 'get_usr = get_user' >> users.py
expect:
  - run: python3 -Bc 'import admin, greet, users; print(greet.greet(2), admin.is_root(0), users.get_user(1)["id"])'
    prints: Hello, user2 True 1
  - { file: users.py, lacks: get_usr }
